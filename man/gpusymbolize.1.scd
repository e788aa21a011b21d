gpusymbolize(1)

# NAME

gpusymbolize - put the names of functions into a log's samples

# SYNOPSIS

*gpusymbolize* [*--obj* _ELF_]... [_OPTION_]... [_LOG_]...

*gpusymbolize* *--obj* _ELF_ *--addresses* _FILE_ [_OPTION_]...

# DESCRIPTION

*gpusymbolize* makes a copy of a log that needs no binaries, so that it can be
compared after they are rebuilt or gone:

```
gpurec -F 999 -g -- ./app | gpusymbolize -o app.gpr
```

Each frame of each sample gets a function, a source file and a line. A call that
was inlined becomes a frame of its own. *gpusymdiff*(1) and *gpudump*(1) run
*gpusymbolize* themselves when they need names.

It reads DWARF 4 and 5, with LTO, zlib compression, *dwz* and *.dwo* files, and
falls back on *.symtab* and then *.dynsym*. It uses only files on this machine,
and never asks a debuginfod server.

## Names

C++ and Rust names are demangled, even in frames that already had names. They keep
their template arguments and parameters, so *hot<u32>* and *hot<u64>* differ. They
lose what changes from build to build: symbol versions, Rust's hash, and suffixes
such as *.constprop.0*, *.isra.0*, *.part.0*, *.cold*, *.lto_priv.0* and
*.llvm.123*.

A file's path is relative to the build's root: the deepest folder that holds the
binary's source files and, where the compiler was given relative paths, the
folders that it ran in. A header far from the root keeps its whole path. In a log,
the file is the one that defines the function, and the line is left out if it is
in a different file.

An address with no name gets the function *[unknown]*, and a stub for a call into
a library *[plt]*. Frames in the kernel and in generated code keep the names that
*gpurec*(1) gave them, and those in the vDSO have none.

## Finding the binaries

A binary is used only if its build id is the recorded one; where it has none, a
checksum of its content stands in. It is looked for among the *--obj* files, at
the recorded path, and by its id in the debug folders. A program that has been
rebuilt is an error. A library that has been rebuilt, or any file that is
missing, gets a warning, and its frames stay unnamed for a later try.

A stripped binary's debug file is looked for by build id, as
_DIR_/.build-id/_xx_/_rest_.debug, and then by its debug link or as _NAME_.debug:
beside the binary, in *.debug* there, and in each _DIR_. _DIR_ is each
*--debug-dir* and then */usr/lib/debug*.

# OPTIONS

*--obj* _ELF_
	A sampled binary that has moved, or its debug file. It is an error if the log
	has no binary with its build id. Sample lines name no binary, so they need
	this option, and a wrong binary may go unnoticed. It may be repeated.

*--debug-dir* _DIR_
	Look for debug files here too. It may be repeated.

*--addresses* _FILE_
	Read no log, but addresses in the *--obj* file, in hex, one on each line; *-*
	is standard input. Print *address,function,file,line,enclosing* for each, in
	the same order. The function is the innermost, and *enclosing* is the
	outermost one that it was inlined into, or itself if it was not inlined. What
	is unknown is empty.

*--format* *table*|*csv*|*json*
	For *--addresses*. The default is a table on a terminal, and CSV otherwise.

*-o*, *--output* _FILE_; *--verbatim*; *-h*, *--help*, *--version*
	As in every tool; see *gpurec*(7).

# EXIT STATUS

0 done; 1 failed, as when the program does not match the recording or no address
lies in its code; 2 wrong usage; 3 only part was named or copied, because the log
is damaged or has records of a later release, or a sampled file is missing or was
rebuilt.

# LIMITS

An address in sample lines or *--addresses* is the ELF file's own. In a
position-independent program or a library, subtract the load address first.

Debug sections compressed with zstd need elfutils 0.189. With an older one there
is a warning, and the symbol table is used.

Memory grows with the debug information that the addresses touch, and not with
the number of samples.

# EXAMPLES

```
gpusymbolize --obj ./app app.log | gpudump --samples
echo 0x4011d0 | gpusymbolize --obj ./app --addresses -
```

# SEE ALSO

*gpusymdiff*(1), *gpudump*(1), *gpuimport*(1), *gpurec*(1)
