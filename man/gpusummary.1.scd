gpusummary(1)

# NAME

gpusummary - figures per run, phase and stream

# SYNOPSIS

*gpusummary* [_OPTION_]... [_LOG_]...

# DESCRIPTION

*gpusummary* says what each run, phase and range cost:

```
gpurec -- ./train | gpusummary
gpusummary last-night-nvidia-smi.csv
```

On a terminal it prints every figure of the whole run, then one line for each
phase and range. That line has the total of energy and counts, and the mean of
other streams. Several GPUs get a row each and one for all; *-e 'gpu2.\*'* shows
one in full. A letter marks each doubtful figure. A run with launches ends with
its top kernels, over all its GPUs.

To a file or a pipe it prints CSV:

```
run,variant,workload,phase,start_s,count,duration_s,stream,unit,
readings,mean,min,max,p50,p95,total,total_unit,note,
visit_mean_s,visit_p50_s,visit_p95_s,visit_max_s
```

The whole run is the phase *(all)*, and the time before the first label is
*(start)*. A phase or range that recurs is one row, which covers all its visits,
and *count* is their number. The *visit* columns give the length of one visit, and
leave out a range that never ended. Their percentiles are not interpolated, so the
median of two visits is the shorter. A range with the same name as a phase is shown
as _name_ *(range)*.

The mean and the percentiles are weighted by time. Percentiles are exact up to
4,096 readings, and within 0.5% beyond. A counter's extremes and percentiles are
those of its rate. Each rate is taken over at least half the stream's period and
one update of its sensor, so a shorter phase has none. *gpurec*(7) has the rules
for each kind of stream.

A state has a row per value, such as *gpu0.pstate=P0*: *mean* is its share of
the time and *total* its seconds. A result is a row of *(all)*, with its value
in *mean* and *total*. A derived figure is in *mean*.

*note* says why a figure is doubtful:

- the count was multiplexed, or the readings have gaps;
- the average visit is shorter than the stream's period, or than four updates of
  its sensor;
- the phase's edges are so far from a counter's readings that over 5% of the
  figure may belong to the phases beside it;
- readings, counts, launches, labels or a result's last value were lost, or the log
  is damaged;
- a range's begins and ends do not pair up;
- a device's *energy* and *power* are both shown, and disagree over twofold;
- the source gave a caveat.

# OPTIONS

*-e*, *--streams* _GLOB_[,_GLOB_]...
	Only these streams and results.

*-K*, *--kernels*
	Give a row for each GPU kernel, and not for each stream. See *KERNELS*.

*--phase* _GLOB_
	Only these phases and ranges; the table then shows each in full. It may
	be repeated.

*--derive* _NAME_=_EXPR_
	Add a figure for the run and each phase; see *EXPRESSIONS*. It may be
	repeated.

*--fold-numbers*
	Merge phases, or ranges, whose names differ only in digits: *step 1* and *step
	2* become *step #*.

*--when* _TEST_
	List the spans of time in which the test held. See *WHEN*.

*--max-gap* _DURATION_
	Bridge nothing between readings further apart than this; see *gpurec*(7).

*--average*
	Give each figure's mean over the runs of each variant and workload, with *run*
	empty. They are in the order of *gpubench*(1)'s arguments. Each rank of a job
	has its own mean. A kernel that a run never launched on a device that it used
	counts as 0 in *launches*, *total_s* and *share_pct*.

*--format* *table*|*csv*|*json*
	JSON is an object whose *rows* are keyed by the CSV columns.

*-o*, *--output* _FILE_; *--verbatim*; *-h*, *--help*, *--version*
	As in every tool; see *gpurec*(7).

# KERNELS

```
gpusummary -K --phase backward trace.json.gz
```

The log must have launches. Each device and name has a row, largest total first:

```
run,variant,workload,phase,device,kind,kernel,launches,total_s,share_pct,
mean_s,min_s,p50_s,p95_s,max_s,note
```

The kind is *kernel*, *copy* or *fill*. The phase is *(all)*. With *--phase*, the rows
are those of the launches that belong to each matching phase or range, whenever
they ran; *gpurec*(7) has that rule, and the streams that launches give.

*share_pct* is the row's part of the total for its device and phase. Launches can
overlap, so that total may exceed the time for which the device was busy.
Percentiles are as exact as for readings. Where the source has only totals, the
columns that it cannot fill are empty.

Names are demangled. A table shortens them but keeps them distinct, and has the
extremes and percentiles only on a terminal of 120 columns or more.

A run may have a million rows.

# WHEN

```
gpusummary --when 'gpu*.util<10' night.csv
gpusummary --when 'gpu*.throttle=sw_thermal' night.csv
```

A _TEST_ is a glob of streams, one of *= != < <= > >=*, and a value. For a number,
the value is in the unit of the stream's mean, except that a count from *gpumark*(1)
or of launches is tested by its running total. For a state the value is a glob, with
*=* or *!=*. A state with several parts, such as *power_cap+sw_thermal*, equals each
of them. Each row is one unbroken span:

```
run,stream,start_s,end_s,duration_s,start,end
```

*start* and *end* are local times, where the run has a clock. A level runs
straight from one reading to the next, so its span starts where that line crosses
the value. A span ends at a gap in the readings, and with its run. What the log
says was lost is given as a warning. A terminal shows each run's 20 longest spans.

# EXPRESSIONS

An expression has *+ - \* /*, brackets, numbers, *duration* (in seconds), and
*mean(*_x_*)*, *total(*_x_*)*, *min(*_x_*)* and *max(*_x_*)* of a stream over
the cell, phase or run. A bare stream is its mean. Braces quote a name that
holds an operator, as in *{page-faults}*. _NAME_[_UNIT_]=_EXPR_ gives the figure
a unit. A missing operand, or a division by zero, gives a missing value.

Inside a function, _x_ may be a glob of streams of one kind and unit. *total*() adds
them, *mean*() averages them, and *min*() and *max*() take the extreme. If one of
the streams has no figure, the value is missing.

A result's name stands for its value, except that in a phase or cell *wall* is the
duration of that phase or cell. Mixing a result with a bare counter is an error,
because the counter would be a rate: write *total()*.

Take a ratio of totals, not a mean of ratios. For *#MP:* lines with active warps
and cycles, on a GPU with 48 warps per SM, occupancy is:

```
--derive 'occupancy[%]=100*total(active_warps)/total(active_cycles)/48'
```

# LIMITS

A run may have 100,000 names of phases, and as many of ranges. Either number times
the number of streams may be at most 4 million. Later names are left out, with a
warning; *--fold-numbers* is the usual cure. Ranges that *--phase* leaves out do
not count. An expression may nest 64 deep.

# EXIT STATUS

0 done, 1 failed, 2 wrong usage, 3 the log is damaged or names were left out, and
the rest was summarized.

# EXAMPLES

```
gpusummary --derive 'all[kWh]=total(gpu*.power)/3.6e6' last-night-nvidia-smi.csv
gpusummary --derive 'j_per_token=total(gpu0.energy)/total(tokens)' run.gpr
```

# SEE ALSO

*gpurec*(7), *gpumark*(1), *gpuresample*(1), *gpucompare*(1)
