#!/bin/sh
# Debian's ABC in the place of the fork that SymbiYosys expects. It has no `pdr -l`, a logging switch, and leaves out
# the line break before a trace's last line.
set -e
berkeley-abc "$1" "$(printf %s "$2" | sed 's/ -v -l;/ -v;/')"
trace=engine_0/trace.aiw
if [ -e $trace ]; then sed -i 's/# DONE/\n&/' $trace; fi
