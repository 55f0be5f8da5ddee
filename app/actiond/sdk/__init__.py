"""The API that handlers are written with, and the code that loads and runs them."""
