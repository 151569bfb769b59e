"""Word pyramids: a letter fewer on each line, down to one."""
