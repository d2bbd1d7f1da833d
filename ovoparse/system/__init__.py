"""What ovoparse needs from the machine: files to read and write, threads, and a place to show progress."""
