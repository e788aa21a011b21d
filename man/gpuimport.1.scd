gpuimport(1)

# NAME

gpuimport - turn other tools' files into a log

# SYNOPSIS

*gpuimport* [_OPTION_]... [_FILE_]...

# DESCRIPTION

*gpuimport* turns another tool's file into a log:

```
gpuimport -o night.gpr night.csv
```

The other tools run it themselves on whatever is not a log, so you need it only to
give options or to keep the log. It finds each _FILE_'s format from its content,
and writes one log with the runs of them all. Any input may be compressed with
gzip.

Numbers are stored exactly as they were printed. Text may be UTF-8 or UTF-16, with
any line ends, and a table may also be Windows-1252. A terminal's colour codes are
dropped, as are NULs that pad a word in a table. A no-break space is read as a
space, and a cell of full-width digits and letters as ASCII. Lines that are skipped
are counted in a warning, with the first one's number and cause. If most of a
table's rows are skipped, it is refused. A file that ends in mid-record gives its
whole records.

Formats that are known but not read, such as *nvidia-smi -q*, *nvidia-smi pmon*,
*gpustat*, *rocm-smi*'s report and *hyperfine*'s CSV, are refused with the command to
use instead.

Rows from a pipe are passed on within 20 ms, once the first two intervals have
been seen. After Ctrl-C, *gpuimport* goes on reading until the program that feeds
it ends.

# OPTIONS

*--from* _FORMAT_
	Read this format, whatever the content suggests.

*--list*
	List the formats.

*--interval* _DUR_
	The time between rows that have no stamps, such as *100ms*.

*--time* _COLUMN_
	The column of time, by name or by number from 1. A unit may follow, as in
	*'ts [ns]'*. With *none*, the rows have no stamps.

*--columns* _NAME_,...
	The header of a table that has none. For *nvidia-smi*'s rows, give what
	*--query-gpu* was given, and *--from nvidia-smi* if they have no stamps.

*--devices* _N_|_COLUMN_,...
	The rows take turns among _N_ GPUs, or these columns say which device each row
	is about. With *1*, all rows are of one device, unless the format has its own
	column for the device. See *Devices*.

*--counter* _COLUMN_
	This column is a running total, so its mean is a rate and its total the
	increase. It may be a glob, and may be repeated.

*--decimal* *.*|*,*
	The decimal mark, for a file in which 1,234 or 1.234 is ambiguous.

*--dates* *dmy*|*mdy*
	Whether the day or the month is first, where 01/02/2024 is ambiguous. Without
	this option, a table that stays within one such day is still read, but has no
	wall clock.

*--samples*
	Look only for the formats that hold samples of code.

*-e*, *--event* _EVENT_
	Of *perf script*'s samples, keep those of this event and not of the first.

*--tag* _KEY_=_VALUE_
	Tag every run. It wins over a tag in the file, and may be repeated.

*--stdin-name* _NAME_
	What to call standard input, in messages and in the log.

*--fast*
	Leave noisy readings uncompressed, for a log that is read at once and not
	kept. A log that goes into a pipe is always written so.

*-o*, *--output* _FILE_; *-h*, *--help*, *--version*
	As in every tool; see *gpurec*(7).

# TABLES

The format *table* is any table with a time column, with commas, semicolons, tabs
or bars between its cells. With *--time* or *--interval*, spaces may separate them
too. The monitors' tables in the next section follow the same rules.

## Time

The time column is the one that holds dates, or has a name like *time*,
*timestamp*, *t_ms* or *elapsed [s]*. It may hold:

- a date and time, as in ISO 8601 or as spreadsheets spell them, in one column
  or two. Without a zone it is local time (see *TZ*), and the hour that comes
  twice in autumn stays in order;
- a time of day, or minutes and seconds as in *12:46.5*, which may wrap;
- an epoch in s, ms, us or ns, or a spreadsheet's day number;
- an elapsed time, in the unit of its heading or else in seconds.

Without such a column, a line that holds only a date or an epoch, as *date*(1)
prints in a loop, stamps the rows after it.

A run starts at its earliest stamp. Stamps may repeat. There is a warning if a
third of them do, since a mean weighs each reading by the time that it covers.
Where a stream's time goes backwards a new run starts, with a warning. A stream's
period is the median of its first 32 intervals, or of fewer when it is live.

## Columns

A column of numbers is a level, named by its heading without the unit. The unit
may be in the heading (*power [W]*), in a row under it, or in the cells (*61.2
W*). *N/A*, *[Not Supported]*, *-*, *NaN*, similar words and an empty cell are
missing values. So is any other cell that is no number or has another unit, with a
warning. Decimal commas and thousands separators are understood.

A column of text is a tag if it never changes, and otherwise a state. A second
column of one name gains *#2*. Titles above the header and blank rows are passed
over, and a different header further down applies from there on.

A value that cannot be true is missing, with a warning. For a GPU's stream, that
is one outside 0 to 150%, 0 to 5 kW, -200 to 200 C or 0 to 50 GHz. So is a load
below 0, a CPU's power over 10 kW, and a count of *perf* that fell below 0 and
wrapped. Sentinels are missing too, in counters, in a GPU's streams and in any
load, power or temperature. They are the largest integer of 32 or 64 bits, DCGM's
blank values and, from a sensor, 65535.

The tables of *gpuresample*(1) and *gpudump*(1) import too: *run* separates runs,
*phase* gives labels, and *stream*, *unit* and *value* make a long table. They do
not say which streams are counters, so use *--counter* for *gpudump*'s.

A last line with no newline may have been cut short. It is left out if its last
cell lacks the unit or the decimals of the cells above. If that cell is only
shorter, the line is left out of a monitor's file, and kept with a warning in any
other.

## Devices

Rows may take turns among devices, and each then has its own streams:

- A column named *gpu_id* gives them the prefixes *gpu0.*, *gpu1.* and so on. So
  does one named *gpu* or *index* whose numbers take turns.
- A host, a process, a rank, a CPU, or any text that tells rows with one stamp
  apart becomes such a prefix. Several may be needed, as in *node1.gpu0.power*.
- With no such column, *nvidia-smi*'s rows are numbered by their place in each
  poll, with a warning. Polls are recognized by stamps that come in bursts, date
  lines, or a header that recurs. If a GPU then comes or goes, and no message takes
  the place of its row, the table is refused. A first or last poll that is short
  is left out, with a warning, since the file may just have been cut. From a
  live pipe the last has been passed on already, and gets only the warning.
- Where an index passes to a GPU with another UUID or bus id, a new run
  starts, with a warning.
- Any other table whose rows seem to take turns is refused until *--devices* says
  what they are. So is a table whose devices show only after the first 256 lines,
  or after the first rows from a live pipe.

Where polls cannot be recognized, values that repeat every few rows may mean
several GPUs. They get a warning; give *--devices*. If one device's rows repeat in
both values and spacing, as when two hosts share a file, the table is refused;
*--devices 1* reads it as it is.

# MONITORS

A GPU tool's columns get the prefix *gpu*_N_*.*, where _N_ is the tool's own
index. Those that mean the same as a live stream take its name and unit, so
*power.draw* is *gpu0.power*; see *gpurec-gpu*(7). *-e* in the other tools takes
either name, and *gpudump --info* shows both. Without stamps or *--interval*, rows
of *nvidia-smi dmon*, *dcgmi*, *intel_gpu_top*, *amd-smi* and *tegrastats* are
taken to be 1 s apart, and those of *turbostat* 5 s, with a warning.

*nvidia-smi*
	*--query-gpu* with *--format=csv*, with or without units and header. GPUs
	are told apart by *index*, or else by UUID, bus id, serial number or name,
	and are then numbered as they appear. Without a header, a sole column of
	watts is taken to be *power.draw*. The throttle reasons, as a mask or a
	column each, also give *gpu0.throttle*, with the names that it has live.

*nvidia-smi-table*
	What *nvidia-smi* prints with no options, with *-l* or in a shell's loop.
	Its stamps are whole seconds. Processes and MIG devices are left out. Where
	much other text is between the tables, give *--from*.

*nvidia-dmon*
	*nvidia-smi dmon*, also with *-o DT* or as CSV.

*dcgmi-dmon*
	Fields by short name or number. Activities become percentages and, like
	traffic, are window means. Energy is a counter, and the throttle
	reasons also give *gpu0.throttle*.

*amd-smi*
	*metric --csv* and *monitor --csv*. Energy is a counter. *gpu0.temp* is the
	edge's, or the junction's where the edge has no sensor.

*intel-gpu-top*
	*-J*, *-l* and *-c*. All are window means, and *gpu0.util* is the busiest
	engine. *-J* gives each row's length. In the others the first row covers no
	time, as the tool prints it at its start. A whole class of engines takes
	the name of the first, as *gpu0.vcs0*. Clients are left out. With *-p* a
	second GT has its own streams, as *gpu0.gt1.clock*; without it, *gpu0.clock*
	is the mean of the GTs.

*tegrastats*
	Loads, clocks, temperatures, memory, and each rail's power in W under the
	rail's name, as *VDD_IN*. *gpu0.power* is there only if the GPU has a rail of
	its own. Its stamps are whole seconds. A date that a logger put before each
	line serves too.

*perf-stat*
	*perf stat -I*, plain or with *-x* or *-j*, in any locale. Counts are
	amounts; times are in s, and so show as a share of a CPU. Multiplexed counts
	are marked as estimates, and *<not counted>* is missing if the event was
	multiplexed out. If its task slept through the interval, the count is 0, as
	is one that *--per-thread* leaves out. Counts per CPU, core or thread go behind its name, as *cpu0.cycles*, and *-e cycles*
	selects them all. Without *-I*, each set of totals is a run, as long as perf
	or *--interval* says.

*mangohud*
	With a row for each frame, *fps* is a window mean over each frame, so its
	mean is frames over time. Otherwise it is a level. MangoHud writes 0 for a
	sensor that it cannot read.

*presentmon*
	The CSV of versions 1 and 2. It adds *fps*, a window mean over each frame, so
	its mean is frames over time. The means of the other columns are over time
	too, so long frames weigh more. With several swap chains, each one's streams
	go behind its program's name, as *game.exe.fps* and *dwm.exe#2.fps*.

*turbostat*
	The rows for the whole machine; those for each CPU are left out.

*codecarbon*
	_emissions.csv_. Each *run_id* is a run, with the figures of its last row.
	Energies are in J.

# KERNEL TRACES

These give launches, for *gpusummary -K* and *gpusymdiff*. A run lasts from its
first launch, call or range to its last, and *gpu*_N_ is the file's own device
number. Of the rest of a trace, only the clock, the rank and the GPUs' models are
kept, so its environment never reaches the log.

A summary has a count and a time for each name, but no start times. It gives rows
in the tables of kernels, and no streams such as *gpu0.busy*.

A trace that is cut short or broken gives what can be read, with a warning and
exit 3. Unless only a JSON event was broken, its figures then note lost launches.
Launches and ranges with times that cannot be true, such as a start of 0 or an
end before the start, are left out and counted.

*pytorch*
	What *torch.profiler*'s *export_chrome_trace* has written since 2021, for
	CUDA and ROCm. Annotations become ranges, and *ProfilerStep#*_N_ is the
	range *ProfilerStep*. Each launch keeps its operator. Files that were joined
	with *cat* give a run each.

*nsys-sqlite*
	What *nsys export --type sqlite* makes of a *.nsys-rep* file. NVTX ranges
	and marks become ranges, behind their domain's name, as *io:read*. A CUDA
	graph's replay is one kernel unless *nsys profile* had
	*--cuda-graph-trace=node*. If processes give one number to different GPUs, as
	under *CUDA_VISIBLE_DEVICES*, _N_ is Nsight Systems' own number for each.

*nsys-csv*
	*nsys stats --format csv*: the trace *cuda_gpu_trace*, or a summary such as
	*cuda_gpu_kern_sum*. Of several such reports in one file, the first is read.

*nvprof*
	*nvprof --csv*: the summary or, with *--print-gpu-trace*, the trace.

*ncu*
	*ncu --csv*, with the metric *gpu\_\_time_duration.sum*. It has no start
	times. *ncu* replays each kernel alone, so compare its times only with
	others from *ncu*.

*rocprof*
	The kernel trace or the statistics of *rocprof*, *rocprof-compute* or
	*rocprofv3 --output-format csv*. Grids are turned from work-items into
	blocks. An agent's number need not be its GPU's index.

The summaries of *rocprof* and of older *nvprof* list the host's calls as they do
kernels. Rows with a name like *hipMalloc* are left out, with a warning.

# #MP: LINES

The format *mp* is lines that a program prints anywhere among its other output, in
any order. _T_ is wall-clock microseconds. Nothing is written until the input
ends; *gpurec --scan* reads them live.

*#MP:M:W:*_T_*:*_V_, *#MP:M:C:*_T_*:*_V_
	The levels *power* (_V_ in mW, shown in W) and *clock* [MHz].

*#MP:M:AW:*_T_*:*_V_, *#MP:M:AC:*_T_*:*_V_
	The amounts *active_warps* and *active_cycles*. Any other name is a level.

*#MP:L:*_T_*:*_text_
	A label, which starts a phase.

*#MP:ERROR:*_text_
	A warning, kept in the log. The next record may follow on the same line.

# SAMPLES

*samples*
	Lines such as *[Mesh] pc=0x4011d0 lod=3 weight=2*, anywhere among other
	output. The word in brackets is free, the weight is 1 unless it is given,
	and the other pairs are tags; a value with spaces goes in double quotes.
	*pc* is an address in the ELF file, in hex: in a position-independent
	program, the run-time address less the load address. A line may have 255
	tags.

*perf-script*
	The text of *perf script*, with or without stacks, and with whichever fields
	it printed. A sample's weight is its period, or else 1, and its command is
	the tag *comm*. Only one event is kept, and a warning names the others;
	print the *event* field if there are several. Text without *ip* needs
	*--from*.

*folded*
	Folded stacks, such as *main;parse;read 12*. A weight may be a fraction, and
	a frame that ends in *\_[i]* was inlined.

Text that no format claims is searched to its end for #MP: lines and sample lines.
The first kind that is found is read, and a warning names the other.

# BENCHMARK RESULTS

*hyperfine*, *google-benchmark*, *pytest-benchmark* and *runs* (a CSV with a
*variant* column) give a run for each measurement. *gpucompare*(1) describes them.

# LIMITS

The format is found from the first 256 lines or 1 MiB. A line may have 4 MiB, a
quoted cell 64 lines, and a JSON object 64 MiB and 64 levels. A PyTorch trace may
be of any size, with strings of up to 4 MiB. A column with over 4,096 different
texts is left out, with a warning.

A kernel trace takes about 150 bytes of memory for each launch. Some things wait
in a temporary file until their run ends, at 32 bytes each: a trace's calls and
operators, #MP: lines, and the readings of a saved table that has several devices
or text. An SQLite database that comes through gzip or a pipe is copied there
whole.

# EXIT STATUS

0 done, even if lines were skipped; 1 failed, or the input is a log already; 2
wrong usage; 3 a trace or gzip data could be read only in part. After a failure,
the log holds what was read until then.

# EXAMPLES

```
gpuimport -o ranks.gpr rank0.json.gz rank1.json.gz
nvidia-smi --query-gpu=timestamp,index,power.draw --format=csv -lms 100 |
    gpuimport | gpuresample -s 1s
gpuimport --interval 100ms --counter bytes no-stamps.csv | gpusummary
gpuimport --columns timestamp,utilization.gpu,memory.used bare.csv | gpuplot
```

# SEE ALSO

*gpurec*(7), *gpurec-gpu*(7), *gpudump*(1), *gpuresample*(1), *gpusummary*(1)
