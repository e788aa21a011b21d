/*
 * write-samples ELF ADDRESS...: a log of one sample, as a recorder would write it had the program
 * been loaded at a high address. The addresses are the file's own, innermost first.
 */
#include <stdio.h>
#include <unistd.h>

#include "common/log/writer.h"
#include "symdiff/symbolize/elf_file.h"

#define LOAD_ADDRESS UINT64_C(0x55d0c0a00000)
#define MAX_FRAMES 16

int main(int argc, char **argv)
{
	struct stack_frame frames[MAX_FRAMES];
	struct sample sample = { .weight = number_from_uint(1), .frames = frames };
	struct error err = { .text = "usage: write-samples ELF ADDRESS..." };
	struct elf_file *file = argc > 2 ? elf_file_open(argv[1], &err) : NULL;

	if (!file)
		return fprintf(stderr, "%s\n", err.text) > 0;

	const GElf_Phdr *code = file->segments.items;
	uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE), lead = code->p_vaddr % page;
	struct log_writer *w = log_writer_to_fd(STDOUT_FILENO, "standard output");
	log_begin_run(w, 0, 0);
	log_add_mapping(w,
			&(struct mapping){ .path = argv[1],
					   .build_id = file->build_id,
					   .start = LOAD_ADDRESS + code->p_vaddr - lead,
					   .size = (lead + code->p_memsz + page - 1) / page * page,
					   .file_offset = code->p_offset - lead,
					   .is_main = true });
	for (int i = 2; i < argc && sample.frame_count < MAX_FRAMES; i++)
		frames[sample.frame_count++] =
			(struct stack_frame){ .address = LOAD_ADDRESS + strtoull(argv[i], NULL, 0),
					      .mapping = 1 };
	log_put_sample(w, &sample);

	int rc = log_end_run(w, 0, &err);
	log_writer_free(w);
	elf_file_close(file);
	return rc < 0;
}
