#include "record/session/provenance.h"

#include <string.h>
#include <sys/utsname.h>

#include "common/cli/cli.h"
#include "record/source/proc_text.h"

/* The innermost launcher comes first: inside a Slurm job, mpirun and torchrun leave one
 * SLURM_PROCID to all of a node's ranks. */
static const char *const rank_variables[] = {
	"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
	"MV2_COMM_WORLD_RANK",	"RANK",	    "SLURM_PROCID",
};

static void describe_cpu(struct setup *setup)
{
	/* As x86, POWER and RISC-V have it. */
	static const char *const keys[] = { "\nmodel name", "\ncpu\t", "\nuarch" };
	char text[2048];

	text_read_at(setup->proc_fd, "cpuinfo", text, sizeof(text));
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		const char *line = strstr(text, keys[i]), *value = line ? strstr(line, ": ") : NULL;

		if (value) {
			setup_set_info(setup, "cpu", "%.*s", (int)strcspn(value + 2, "\n"),
				       value + 2);
			return;
		}
	}
}

void provenance_describe_machine(struct setup *setup)
{
	struct utsname system = { 0 };
	char boot_id[64];

	uname(&system);
	setup_set_info(setup, INFO_HOST, "%s", system.nodename);
	if (text_read_at(setup->proc_fd, "sys/kernel/random/boot_id", boot_id, sizeof(boot_id)) > 0)
		setup_set_info(setup, INFO_BOOT_ID, "%.*s", (int)strcspn(boot_id, "\n"), boot_id);
	setup_set_info(setup, "kernel", "%s %s %s", system.sysname, system.release, system.machine);
	describe_cpu(setup);
	setup_set_info(setup, "recorder.version", GPUREC_VERSION);
}

static const char *rank_in(const char *variable)
{
	const char *rank = getenv(variable);

	return rank && *rank && !rank[strspn(rank, "0123456789")] ? rank : NULL;
}

const char *provenance_rank(void)
{
	/* RANK alone may be a container's. Beside these it is torchrun's, which may run under MPI.
	 */
	bool is_torchrun = getenv("TORCHELASTIC_RUN_ID") || getenv("LOCAL_RANK");
	const char *rank = is_torchrun ? rank_in("RANK") : NULL;

	for (size_t i = 0; i < COUNT_OF(rank_variables) && !rank; i++)
		rank = rank_in(rank_variables[i]);
	return rank;
}

void provenance_tag_rank(struct log_writer *log)
{
	const char *rank = provenance_rank();
	struct utsname system;

	if (rank && uname(&system) == 0) {
		log_set_tag(log, TAG_HOST, system.nodename);
		log_set_tag(log, TAG_RANK, rank);
	}
}
