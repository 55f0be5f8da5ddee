"""The parts of the broker that touch sockets, threads, files and the system clock."""
