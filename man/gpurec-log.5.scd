gpurec-log(5)

# NAME

gpurec-log - the format of gpurec's logs (.gpr), version 1

# DESCRIPTION

To look inside a log:

```
gpudump --info train.gpr
```

A log is a sequence of frames, and is written and read without a seek. The frames
of a run are consecutive, so *cat a.gpr b.gpr* is a valid log. A run has
_definitions_, which have no time, and _data_. Times are nanoseconds since the
run's start, from 0 to 2^61.

Every later release reads this version. It grows only by new frame and record
types, new values of the enumerations marked _open_, new flag and mark bits, and
new fields at the end of a record or list item. So a reader ignores bits that it
does not know, and bytes after the fields that it knows. A block's members and a
sample's stack frames have no size of their own, so they never gain a field.

A tool that rewrites a log cannot copy what it skips. It says so, and exits with
status 3. Release 1.0 was silent; see *launches* under KEYS.

# ENCODINGS

_uint_
	Unsigned LEB128: seven bits a byte, lowest first, with the high bit set
	on all but the last. At most 64 bits.

_int_
	A _uint_ that holds 2n for n >= 0, and -2n-1 for n < 0.

_bytes_
	A _uint_ size, then that many bytes.

_text_
	_bytes_ whose last is a NUL, and the text ends at the first NUL. Text is
	meant to be UTF-8, but need not be.

_number_
	An exact decimal: a _uint_ head, then a _uint_ of digits. The head's
	lowest bit is set for a negative number. The head shifted right by one
	is the exponent, coded as an _int_ is, from -400 to 400. The value is
	digits x 10^exponent. So the bytes 03 19 (hex) are -2.5.

# FRAMES

A frame is a 28-byte header and a payload. The header's integers are
little-endian, and both checksums are zlib's CRC-32.

[[ *Offset*
:[ *Size*
:[ *Field*
|  0
:  4
:  0x89, then "GPR"
|  4
:  1
:  version: 1
|  5
:  1
:  type: 1 definitions, 2 data
|  6
:  1
:  flags: 1 deflated, 2 first of its run, 4 last of its run
|  7
:  1
:  reserved: written as 0, and ignored
|  8
:  4
:  the run's id: random, and the same in all its frames
|  12
:  4
:  sequence: how many data frames of the run came before
|  16
:  4
:  size of the payload as stored
|  20
:  4
:  checksum of the payload as stored
|  24
:  4
:  checksum of the 24 bytes above

A deflated payload is one raw deflate stream (RFC 1951). A payload is at most
16 MiB, stored and inflated. A reader refuses another version. It skips an intact
frame of another type wherever it stands, even between runs, and takes no notice
of its flags, id or sequence.

A payload is a few leading fields, then records to its end. A record is a _uint_
type and _bytes_ of body. A reader skips an even type that it does not know, and
refuses the log at an odd one.

# DEFINITIONS

A run's definitions are numbered from 0 in the order written, whatever their type,
and even if the reader skips them. The payload leads with a _uint_: the number of
its first record. The writer repeats definitions under the same numbers, so a
reader takes a record only if its number is the next one that it lacks.

*1, run*
	_int_ wall clock (ns since 1970) and _int_ monotonic clock (ns) at time
	zero; 0 if unknown. A clock that is 3 x 2^61 - 1 or more from 0 counts as
	unknown too. It is definition 0, and no other is of this type.

*2, attribute*
	_uint_ kind, _text_ key, _text_ value, _number_. The kind is 0 for a tag,
	1 for provenance, and 2 for a result, whose text is its unit and whose
	number is its value; the others' number is 0. The kinds are open: skip
	others, whatever follows the kind. An attribute
	replaces an earlier one of the same kind and key. See KEYS.

*3, stream*
	_text_ name, _text_ alias (the name as typed or imported), _text_ unit,
	_text_ caveat, _uint_ kind, _uint_ form, _uint_ flags, _number_ scale,
	_number_ wrap, _uint_ period (ns between readings) and _uint_ update (ns
	between the sensor's new values); the last three are 0 if they do not
	apply. A sensor with a buffer has a reading at each update, whatever the
	period. Streams are numbered from 0.

	A reading times the scale is in the unit. The kinds are 0 level (the
	value at its stamp), 1 window mean (over the time before its stamp),
	2 counter (a running total), 3 amount (what was added in the time before
	its stamp) and 4 state (held until the next). The wrap is a counter's
	modulus, before scaling.

	The form is 0, or for a counter: 1 if each reading has a second number,
	the clock of which the first is a share; 2 if it has a second and a
	third, the ns for which a perf event was enabled and running. All are
	running totals. The scale applies to the clock too, but not to the ns.

	The flags are 1, a counter that may dip; 2, an amount that belongs to
	its stamp and not to the time before; 4, a stream about the recorded
	processes and not the machine; 8, window means or amounts that each
	cover all the time since the one before, however long, and the first
	since the start of the run.

*4, mapping*
	_text_ path, _text_ build id (hex, or _algorithm_:_hex_ of the content),
	_uint_ start, _uint_ size, _uint_ file offset and _uint_ flags (1, the
	main program). The build id may be empty. With size 0, a mapping only
	names a module. Mappings are numbered from 1.

*5, state*
	_uint_ stream, _text_ name. Each stream's states are numbered from 0,
	and its readings are those numbers.

*6, phases*
	Empty. The run has phase labels, or will have.

*10, launch text*
	_text_: a kernel's name, or another string of launches. These are
	numbered from 1, and 0 is the empty text.

*12, launch device*
	_uint_ launch text, the device's name, and _uint_ flags: 1 if it has
	launches with start times, and 2 if some have known calls. It comes before
	the device's first launch, and again if it gains a flag. With the empty
	name, it only says that launches were looked for.

	With flag 4, two _uint_ times follow: the device was watched only from the
	one until the other, as by one log of a merged run. That counts only in a
	device's first record.

# DATA

The payload leads with a _uint_ count of the definitions that it may rely on,
and a _uint_ count of the labels, of any kind, in the run's earlier frames.

Records 32, 33, 34, 36, 38 and 48 begin with a _uint_, their first time, and a _uint_,
their last time less the first. Each is in time order within itself, but not with the
others. A reader merges them by time, and keeps the order of the log for equal
times: by record, then by row or item, then by member. But launches come after
all else of their time.

*33, block*
	Readings of streams that share their stamps. After the times: _uint_
	members (1 to 256), _uint_ rows (1 to 8,192), and _bytes_ of a column of
	steps (method 0, exponent 0) that holds each row's time less the first.
	Then for each member: _uint_ stream,
	_uint_ width (its form plus 1), _bytes_ of marks, and as many references
	as the width.

	A reference is a _uint_ n. If n is 0, _bytes_ of a column follow. Otherwise
	the column is a copy of the n-th that was stored in full among this block's
	references, counting from 1; the times are not one. The bytes are copied, not
	the values, so the copy may give more or fewer values.

	The marks are pairs of _uint_ mark and _uint_ count (at least 1), for that
	many rows; rows past the last pair have mark 0. Bit 0x10 says that the source
	estimated the value, and 0x20 that readings just before it were lost.
	The low four bits are 0, or why the value is missing: 1 unknown, 2 the
	read failed, 3 unsupported, 4 denied, 5 not counted, 6 asleep, 7 lost.
	These are open: take others as 1. A missing value has no place in the
	member's columns.

*32, labels*; *34, notes*; *36, clocks*; *38, samples*
	Lists. After the times: _uint_ items (at least 1), _uint_ strings, and
	that many _text_. Then for each item a _uint_, its time less that of
	the one before (0 for the first), and _bytes_ of the item. Below, a
	_string_ is a _uint_: 0 for the empty text, else the list's n-th.

	A label is _uint_ kind, _string_ name, _string_ track. The kinds are
	0 phase, 1 begin, 2 end, and 3 labels were lost here. They are open:
	skip others, whatever follows the kind. A phase lasts until the next,
	whatever the track. An end closes the latest open range of its name on
	its track, or if there is none, on any track. Kind 3 ends the open
	ranges, and is named *(unknown)*, which is then the phase.

	A label may go on with _uint_ process, which is 0 if unknown or absent,
	and then _uint_ flags. A process's main thread is the track of its first
	begin label that lacks flag 1. In a merged run a track is
	_MEMBER_/_THREAD_, and processes of different members differ.

	A note is _uint_ kind, _uint_ count, _string_ text. The kinds are
	0 warning, 1 missed ticks, 2 lost samples, 3 readings dropped because
	the log's reader stalled, and 4 launches lost or left out. They are open:
	take others as 0. The count is how many there were. With count 0, a
	warning happened once, and a loss of launches is of unknown size.

	Clocks are _int_ wall and _int_ monotonic, as in the run record, at the
	item's time.

	A sample is _number_ weight, _string_ event, _uint_ process, _uint_
	thread, a _uint_ count of tags, each a _string_ key and a _string_ value,
	and a _uint_ count of stack frames, innermost first. A stack frame is
	_uint_ flags, _uint_ mapping (0 for none) and _uint_ address; with flag 1
	also _string_ function, _string_ file and _uint_ line. Flag 2 says that
	it is inlined into the next. The address is in the process if its
	mapping has a size, and otherwise in the ELF file; 0 is unknown. A
	caller's address is the one to return to. Frames that are inlined have
	the address of the one that holds them.

*48, launches*
	See LAUNCHES.

*40, latest phase*
	_uint_ time, _text_ name: a repeat of the latest phase label so far, for
	a reader that lost it. Others ignore it.

*42, watermark*
	_uint_ time. No later record holds anything earlier. A reader gives
	nothing later than the watermark until the run has ended. It starts at 0.

*44, end*
	_uint_ duration of the run, no earlier than any of its times. It is in
	the run's last frame. A run that lacks it lasts until its latest data or
	watermark.

*50, extent*
	_uint_ the latest time in the frame, and _uint_ the frame's last watermark
	(0 for none). It may stand first in a frame that otherwise holds only blocks
	and watermarks, and the writer puts it in those of 16 KiB or more. A reader
	that wants none of those readings need then inflate only the frame's head.

# COLUMNS

A column does not say how many values it holds: a member's has one for each row
that is not missing, which may be none.

A column begins with a _uint_ method. With 1, each value follows as a _number_.

With 0 it is a column of steps: an _int_ exponent, for all its values, and an
_int_, the digits of the first. If the column ends there, the others are the
same. Otherwise a _uint_ divisor and an _int_ usual step follow, then _int_
deviations. Each further value's digits are those of the one before, plus
(usual step + deviation) x divisor, in two's complement modulo 2^64. A deviation
of 0 is followed by a _uint_ count of further zeros. Once the column's bytes are
used up, all deviations are 0. So the bytes 00 01 14 05 02 00 01 04 (hex) are
1.0, 1.5, 2.0, 3.5, 4.0, 4.5 and so on.

# LAUNCHES

A launch is one kernel, copy or fill on a GPU. For the order of the log, its time
is that of the host's call or of its start, whichever is earlier. If the watermark
had already passed that time, its time is the watermark. Its start and its call
lie within 2^61 of 0, and may be outside the run.

After its two times, a record of launches has _uint_ rows (1 to 16,384), _uint_
sites (1 to the rows), then 5 columns with a value for each row and 21 with a
value for each site. Each column is _bytes_: a _uint_ divisor, then an _int_ for
each value, to be multiplied by the divisor. Past its end all values are 0, and
it may be empty. The arithmetic is two's complement, modulo 2^64.

A site is all of a launch but its times. Sites are numbered from 0 in the order
of their first rows. Their columns are:

[[ *Columns*
:[ *Meaning; 0 if unknown*
|  kind
:  0 kernel, 1 copy, 2 fill. Open: skip the launches of others
|  flags
:  1 it has a call, 2 it is carried, 4 it is a total
|  lane
:  the first site with the same device, process and queue
|  name, device, operator, track
:  launch texts; the track is the calling thread, as in labels
|  process, queue
:  numbers
|  grid x, y, z, block x, y, z
:  in blocks, and in threads
|  registers, bytes
:  of a thread; that were copied or filled
|  count, min, median, max
:  of a total's launches; the last three in ns

A carried launch was called outside this slice of a run: it occupies the GPU, but
is not counted. A total stands for _count_ launches, at least 1, that have no
start times, and its duration is their sum.

The rows' columns are differences from what the record's earlier rows suggest:

_step_
	The row's time, less that of the row before. It is 0 in the first.

_site_
	The value -1 means the next site that has had no row, and n+1 means site n. 0
	means the site that followed the previous row's site last time, or site 0 if
	none has. Before the first row, the previous site is 0.

_call_
	The call's time, less the row's.

_start_
	The start, less the row's time. But if the site has a call, and the lane's
	latest row ended after the row's time, it is the start less that end.

_duration_
	The duration, less that of the site's latest row, if it has had one.

# KEYS

Any key is allowed. The tools give these a meaning.

[[ *Tag*
:[ *Is*
|  variant, workload
:  what is compared, and on what
|  round, position
:  the round of a benchmark, and the run's place in it
|  rank, host
:  the run's place in a parallel job
|  visit
:  which visit to its phase a slice is, from 1

[[ *Provenance*
:[ *Is*
|  command, exit_status
:  what ran, and how it ended
|  host, boot_id
:  the machine, and which of its boots
|  benchmark
:  the same in all runs of one benchmark
|  variant_index, workload_index
:  their order as the user gave them
|  primary_metric
:  globs, with commas between, for what a verdict is on
|  gpuN.model, .uuid, .address, .driver, .vendor_index
:  which GPU that is
|  _NAME_.note
:  a caveat of that stream or result, which arose during the run
|  import.file, import.format
:  where the run was imported from
|  import.cut_short
:  present if that file was cut short
|  import.summary
:  present if the runs stand for summary figures; a note for the user
|  merge.runs
:  how many runs were merged; their own keys follow _MEMBER_ and a dot
|  slice.start_s
:  where a slice was cut
|  samples.incomplete
:  present if samples were lost in a rewrite
|  launches
:  present if the run has a launch device; if it has none, they were dropped

The results *wall* and *cpu* are seconds, and *max_rss* is bytes. A sample's tags
may hold *comm*, *phase*, *source* (its member of a merged run) and *(samples)*,
the number of samples that it stands for.

# DAMAGE

A log is damaged if any byte is outside an intact frame, if a run does not begin
with a first frame and end with a last, or if its sequence numbers skip. Empty
input is not a log. A log cut exactly between two runs cannot be told from a
whole one.

A recorder holds a POSIX write lock on one byte of its file, far past the end. While
it does, a last run or frame that is cut short is not damage.

The tools step to the next intact frame, name the file and offset, go on, and exit
with status 3. A frame begins a new run if it is flagged as first, follows a last,
has another id, or has a lower sequence number than is due. An intact frame whose
content breaks the rules of this page is damage too; that includes a stream kind,
form or column method that is not listed here.

- Data that relies on lost definitions waits for their repeat. The writer
  repeats them before a run's last frame, and after every 32 KiB or 16 times
  their own size, whichever is more. If none comes, the readings, samples and launches
  that refer to what was lost are left out. A run without definition 0 is left
  out, and takes no number.
- After a lost data frame, each stream's next reading is taken to have mark
  0x20, so nothing is bridged up to it.
- If the count of labels shows that some were lost, a reader adds a label of
  kind 3, at the watermark or the latest label so far, whichever is later. If a
  latest phase record then comes before any phase label, it adds that phase, at
  the latest of those two times and the record's own.

# LIMITS

A run has at most 65,536 streams, 4,096 states in a stream, 4,096 launch
devices, and 64 MiB of definitions. A name or other text is at most 1 MiB. A sample has at most 8,192
stack frames and 256 tags.

Data that waits for a watermark goes to a temporary file under *TMPDIR* once it
passes 4 MiB. Records that overlap in time stay in memory, up to 1 GiB.

# SEE ALSO

*gpurec*(7), *gpudump*(1), *gpureplay*(1)
