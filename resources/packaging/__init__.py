"""Building the Windows installer and the Linux bundle. None of this is part of the installed program."""
