"""Sound in: microphones, files and pipes, and resampling."""
