from actiond.cli import main

main()
