gpudump(1)

# NAME

gpudump - print the raw contents of a log

# SYNOPSIS

*gpudump* [*--info* | *--labels* | *--samples* | *-K*] [_OPTION_]... [_LOG_]...

# DESCRIPTION

*gpudump* prints what a log holds. To see its runs and streams:

```
gpudump --info train.gpr
```

With no option it prints the readings, in time order and exactly as recorded, with
the columns *run,time_s,stream,unit,value*. Runs count from 1. A counter's value
is its cumulative reading in the unit of its total, neither unwrapped nor scaled
up for multiplexing; *gpuresample*(1) and *gpusummary*(1) give rates and totals.
For a share, such as a load, the value is the busy time, which for *cpu.\** is
summed over the CPUs. A state's value is its name. A missing value is empty.

# OPTIONS

*--info*
	Describe each run: its start and duration, tags, provenance, results, mappings
	and notes, and each stream's kind, unit, period and number of readings. On a
	terminal, the streams' notes follow the table, and columns that do not fit are
	dropped. A pipe gets every column.

*--labels*
	List the labels, with the columns *run,time_s,kind,name,track*. The kind
	is *phase*, *begin* or *end*; or *lost*, where damage took labels away.

*--samples*
	List the samples, with the columns
	*run,variant,time_s,address,weight,function,file,line,module*, then one for
	each tag, and *event* if there are several. The function is the innermost. A
	tag with the name of another column gets the prefix *tag.* in the header. The
	rows come when the input ends, since the header needs every tag.

	Recorded addresses are named through *gpusymbolize*(1), here and in folded
	stacks. Where the binary has moved or was rebuilt, they stay unnamed, with
	a warning; pipe the log through *gpusymbolize --obj* first.

*-K*, *--kernels*
	List the launches in the order of their calls, with the columns
	*run,time_s,duration_s,device,queue,kind,kernel,call_s,process,range,op,*
	*grid,block,registers,bytes,launches*. The kind is *kernel*, *copy* or *fill*,
	*time_s* is the start, and *range* is the innermost range that the launch
	belongs to; see *gpurec*(7). Names are demangled, and a grid is written as
	*128x1x1*. What the source did not give is empty. *launches* is 1, unless the
	source gave only a total for many launches. Such a row has no start, and its
	duration is their sum.

*--format* _FORMAT_
	*csv* is the default, and *text* for *--info*.

	*folded* prints each distinct stack of the samples, outermost frame first,
	with its total weight, as flame graph tools read it. A stack starts with
	its variant if the log has several, and then with its *comm* tag if it has
	one. Only the first event's samples count, unless *-e* chooses another.

	*jsonl* prints an object per line, keyed by the CSV columns, and with
	*--info* an object per run. A reading also has these keys where they
	apply: *missing* (the reason), *clock* (the second counter of a share),
	*enabled_ns* and *running_ns* (of a perf event), *estimated* and
	*after_loss*.

	*trace* prints Trace Event JSON, which Perfetto opens. Each run is a
	process, and its phases, ranges and states are slices. A stream is a
	counter track in the unit of its mean, so a counter shows its rate, and
	counts from *gpumark*(1) their running total. A viewer holds a value
	across a gap, so a slice *no data: *_STREAM_ marks each one. Each queue
	of a GPU has a track of its launches, and further tracks where they
	overlap. Samples are left out.

*--clock* *run*|*wall*|*monotonic*
	As in *gpuresample*(1).

*-e*, *--streams* _GLOB_[,_GLOB_]...
	Only these streams. A name that matches nothing is an error. For
	samples, it names their event.

*-o*, *--output* _FILE_; *--verbatim*; *-h*, *--help*, *--version*
	As in every tool; see *gpurec*(7).

# LIMITS

A trace may have 65,536 ranges open at once.

# EXIT STATUS

0 done, 1 failed, 2 wrong usage, 3 the log is damaged or has lost its launches,
and the rest was printed.

# EXAMPLES

```
gpudump --format folded app.gpr > app.folded
gpudump -e 'gpu*.power' --clock wall train.gpr
gpudump -K trace.json.gz
gpudump --format trace -o train.json train.gpr
```

# SEE ALSO

*gpurec*(7), *gpurec-log*(5), *gpuresample*(1)
