gpuresample(1)

# NAME

gpuresample - put a log on a regular grid, as CSV

# SYNOPSIS

*gpuresample* [*-s* _STEP_] [*-m* _METHOD_] [_OPTION_]... [_LOG_]...

# DESCRIPTION

*gpuresample* turns a log into CSV with a row for each step of time:

```
gpurec -I 10ms -- ./train | gpuresample -s 50ms > train.csv
```

The columns are *time_s,run,phase*, then _name_ [_unit_] for each stream. A row
covers a _cell_: the time from its own *time_s* to the next row's. Its phase is
the one in force as the cell starts. The last cell may be partial. Runs count from
1, each from its own time zero. A cell with no value is empty, never zero.
Counters show as rates: seconds as %, joules as W, counts as /s. A state shows as
its name at the row's time. *gpurec*(7) has the rules for each kind of stream.

A warning says how much time lay in gaps, and which counts were multiplexed. An
empty stretch of over 10,000 cells is left out.

# OPTIONS

*-s*, *--step* _STEP_
	The grid's step, with its unit: *500us*, *10ms*, *2s*, *1min*. The
	default is the shortest period among the first run's selected streams,
	or 100 ms if none has one.

*-m*, *--method* _METHOD_
	*mean* (the default) is the exact mean over the covered part of the
	cell, so a burst between grid points is neither lost nor aliased.

	*total* is the integral or increase, and the cells add up to the run's
	total. An increase over a gap is spread evenly.

	*min* and *max* are the extremes, a level's interpolated values at the
	cell's edges included.

	*linear* and *hold* are the value at the row's time: interpolated, or
	the last reading. For a counter both are its rate at that time.

*-e*, *--streams* _GLOB_[,_GLOB_]...
	Only these streams, in this order. A name that matches nothing is an
	error that lists what there is.

*--derive* _NAME_=_EXPR_
	Add a column worked out over each cell, whatever the method; see
	*gpusummary*(1) for expressions. It may be repeated.

*--max-gap* _DURATION_
	Bridge nothing between readings further apart than this; see *gpurec*(7).

*--align* _PHASE_
	Make time zero the first start of this phase or range, in each run.
	Earlier rows have negative times. A run without it is left out, with
	status 3.

*--average*
	Print one grid for all runs, with *run* empty. Each cell is the mean of the
	runs that have a value there. A phase or state on which they differ is
	*(mixed)*. The grid is kept in memory, so rows x (columns + 6) may be at most
	20 million.

*--clock* *run*|*wall*|*monotonic*
	Show times as seconds since the run's start (the default), since 1970,
	or on the recording machine's monotonic clock. The cells stay the same.

*--long*
	Print *time_s,run,phase,stream,unit,value*, a row per value.

*--format* *csv*|*json*|*jsonl*
	CSV is the default. JSON is an object whose *rows* are keyed by the
	columns; JSON Lines has one such row per line.

*-o*, *--output* _FILE_; *--verbatim*; *-h*, *--help*, *--version*
	As in every tool; see *gpurec*(7).

# PIPES

A row is printed as soon as it is final. Ctrl-C lets the recorder finish and the
last rows come out; a second Ctrl-C stops at once.

A file is read ahead, so every stream in it gets a column. A pipe cannot be read
ahead, so:

- A stream that appears after the header has gone out is left out, with status
  3. Naming it in *-e* or *--derive* reserves a column, whose heading then has
  no unit. *--long* has no such limit.
- Rows that go out before the run's first label have an empty phase, where a
  file gives *(start)*.
- A result in *--derive* may not be known when a row goes out.

# EXIT STATUS

0 done, 1 failed, 2 wrong usage, 3 the log is damaged or something was left out,
and the rest was printed.

# EXAMPLES

```
nvidia-smi --query-gpu=timestamp,power.draw --format=csv -lms 100 |
    gpuresample -s 1s
gpuresample -s 10ms --align forward --average run*.gpr
```

# SEE ALSO

*gpurec*(7), *gpusummary*(1), *gpuplot*(1)
