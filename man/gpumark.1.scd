gpumark(1)

# NAME

gpumark - label a recording from a script

# SYNOPSIS

*gpumark* [_OPTION_]... [_PHASE_]

# DESCRIPTION

*gpumark* names the phases of a script that runs under *gpurec*(1) or
*gpubench*(1):

```
gpurec -e default,task-clock -- sh -c '
	gpumark configure; ./configure
	gpumark build; make
	gpumark test; make check' | gpusummary
```

Each _PHASE_ lasts until the next one. With no recorder *gpumark* does nothing, so
the script runs as usual.

Options may be repeated and combined, and are sent in the order given. The log
keeps the script's process id with each label, as its track.

Starting *gpumark* takes about a millisecond, which is counted in the phase that
ends. A program can label itself at far less cost with *libgpurec*(3), whose page
has each label's rules and limits, and advice on phases of GPU work.

# OPTIONS

*--begin* _NAME_, *--end* _NAME_
	Begin or end a range, which may end in another process.

*--count* _NAME_=_N_
	Add _N_ to the stream _NAME_.

*--level* _NAME_=_X_
	Give the stream _NAME_ a reading, such as a loss.

*--result* _NAME_=_X_
	Set a number for the whole run.

*--tag* _KEY_=_VALUE_
	Tag the run. The last one wins.

*-h*, *--help*, *--version*
	Show the help or the version.

The name of a count, a level or a result may end in a unit: *'latency [ms]=12.5'*.

# EXIT STATUS

0, also with no recorder, or 2 for wrong usage. If the recorder has ended or does
not answer, *gpumark* warns and still exits 0, so that the script goes on.

# ENVIRONMENT

*GPUREC_LABELS*
	Set by the recorder. A command that clears the environment, such as
	*sudo* or *env -i*, must be told to keep it.

# EXAMPLES

A range for each file, and a result to compare:

```
for file in *.png; do
	gpumark --begin convert
	convert "$file" "${file%.png}.jpg"
	gpumark --end convert --count images=1
done
gpumark --result "size [kB]=$(cat *.jpg | wc -c)e-3"
```

# SEE ALSO

*gpurec*(1), *gpusummary*(1), *libgpurec*(3)
