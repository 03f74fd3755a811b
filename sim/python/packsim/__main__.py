"""`python -m packsim` is the command."""

from _packsim_command import main

main()
