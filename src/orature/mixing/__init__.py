"""Speech and text that switch between a matrix language and an embedded one."""
