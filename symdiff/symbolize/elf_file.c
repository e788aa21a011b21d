#include "symdiff/symbolize/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define CONTENT_HASH "crc32:"
#define MIN_PAGE_SIZE 4096
#define MAX_PAGE_SIZE 65536

static unsigned long content_crc(const struct elf_file *f)
{
	size_t size = 0;
	const char *content = elf_rawfile(f->elf, &size);

	return crc32_z(0, (const Bytef *)content, size);
}

static char *read_build_id(const struct elf_file *f)
{
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(f->elf, &bytes);

	if (size <= 0)
		return xasprintf(CONTENT_HASH "%08lx", content_crc(f));

	char *hex = xcalloc((size_t)size * 2 + 1, 1);
	for (ssize_t i = 0; i < size; i++)
		snprintf(hex + 2 * i, 3, "%02x", ((const uint8_t *)bytes)[i]);
	return hex;
}

const char *elf_file_section_name(const struct elf_file *f, size_t index)
{
	GElf_Shdr section;
	size_t strings;

	if (elf_getshdrstrndx(f->elf, &strings) < 0 ||
	    !gelf_getshdr(elf_getscn(f->elf, index), &section))
		return "";

	const char *name = elf_strptr(f->elf, strings, section.sh_name);
	return name ? name : "";
}

static void read_sections(struct elf_file *f)
{
	GElf_Shdr section;

	for (Elf_Scn *at = NULL; (at = elf_nextscn(f->elf, at)) && gelf_getshdr(at, &section);) {
		const char *name = elf_file_section_name(f, elf_ndxscn(at));

		if (section.sh_flags & SHF_EXECINSTR) {
			intervals_add(&f->code, section.sh_addr, section.sh_addr + section.sh_size,
				      elf_ndxscn(at));
			f->debug_only |= section.sh_type == SHT_NOBITS;
		}
		if (!strcmp(name, ".debug_info") || !strcmp(name, ".zdebug_info"))
			f->has_dwarf = section.sh_type != SHT_NOBITS;
	}
}

static void read_segments(struct elf_file *f)
{
	bool has_sections = f->code.count;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(f->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		*ARRAY_ADD(f->segments) = segment;
		if (!has_sections)
			intervals_add(&f->code, segment.p_vaddr, segment.p_vaddr + segment.p_memsz,
				      SHN_UNDEF);
	}
}

static int read_file(struct elf_file *f, struct error *err)
{
	struct stat st;

	if (f->fd < 0 || fstat(f->fd, &st) < 0)
		return error_errno(err, "cannot read %s", f->path);
	elf_version(EV_CURRENT);
	if (S_ISREG(st.st_mode))
		f->elf = elf_begin(f->fd, ELF_C_READ_MMAP, NULL);
	if (!f->elf || !gelf_getehdr(f->elf, &f->header))
		return error_set(err, STATUS_FAILED, "%s is not an ELF file", f->path);
	if (f->header.e_type != ET_EXEC && f->header.e_type != ET_DYN)
		return error_set(err, STATUS_FAILED, "%s is not a linked program or library",
				 f->path);
	if (f->header.e_shoff >= (uint64_t)st.st_size)
		return error_set(err, STATUS_FAILED, "%s is cut short", f->path);
	read_sections(f);
	read_segments(f);
	intervals_sort(&f->code);
	f->build_id = read_build_id(f);
	return 0;
}

struct elf_file *elf_file_open(const char *path, struct error *err)
{
	struct elf_file *f = xcalloc(1, sizeof(*f));

	f->path = xstrdup(path);
	/* A log may name anything, and opening a FIFO would wait for ever. */
	f->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (read_file(f, err) == 0)
		return f;
	elf_file_close(f);
	return NULL;
}

void elf_file_close(struct elf_file *f)
{
	if (!f)
		return;
	elf_end(f->elf);
	if (f->fd >= 0)
		close(f->fd);
	free(f->path);
	free(f->build_id);
	free(f->segments.items);
	free(f->code.items);
	free(f);
}

static bool is_content_hash(const char *build_id)
{
	return !strncmp(build_id, CONTENT_HASH, strlen(CONTENT_HASH));
}

bool elf_file_has_id(const struct elf_file *f, const char *build_id)
{
	if (is_content_hash(build_id))
		return strtoul(build_id + strlen(CONTENT_HASH), NULL, 16) == content_crc(f);
	return !strcasecmp(f->build_id, build_id);
}

/* A debug file keeps no offsets, but a mapping of a whole segment is known by its size. */
static bool address_by_size(const GElf_Phdr *segment, const struct mapping *mapping,
			    uint64_t *address)
{
	for (uint64_t page = MIN_PAGE_SIZE; page <= MAX_PAGE_SIZE; page *= 4) {
		uint64_t first = segment->p_vaddr & ~(page - 1);
		uint64_t end = (segment->p_vaddr + segment->p_memsz + page - 1) & ~(page - 1);

		if (end - first == mapping->size) {
			*address += first - mapping->start;
			return true;
		}
	}
	return false;
}

bool elf_file_address(const struct elf_file *f, const struct mapping *mapping, uint64_t *address)
{
	uint64_t offset = *address - mapping->start + mapping->file_offset;

	if (mapping->size && f->debug_only)
		return f->segments.count == 1 &&
		       address_by_size(f->segments.items, mapping, address);
	for (size_t i = 0; i < f->segments.count; i++) {
		const GElf_Phdr *segment = &f->segments.items[i];

		if (!mapping->size && *address - segment->p_vaddr < segment->p_memsz)
			return true;
		if (mapping->size && offset - segment->p_offset < segment->p_filesz) {
			*address = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

/* Frees the path. Gives the file only if it is the one with that id. */
static struct elf_file *open_candidate(char *path, const char *build_id)
{
	struct error ignored;
	struct elf_file *f = elf_file_open(path, &ignored);

	free(path);
	if (f && elf_file_has_id(f, build_id))
		return f;
	elf_file_close(f);
	return NULL;
}

struct elf_file *elf_file_find_by_id(const char *build_id, const char *const *debug_folders)
{
	struct elf_file *found = NULL;

	if (strlen(build_id) < 3 || build_id[strspn(build_id, "0123456789abcdef")])
		return NULL;
	for (; *debug_folders && !found; debug_folders++)
		found = open_candidate(xasprintf("%s/.build-id/%.2s/%s.debug", *debug_folders,
						 build_id, build_id + 2),
				       build_id);
	return found;
}

/* The places are those of GDB's manual, and the debug folders themselves. */
static struct elf_file *find_by_name(const char *folder, const char *name, const char *id,
				     const char *const *debug_folders)
{
	struct elf_file *found = open_candidate(xasprintf("%s/.debug/%s", folder, name), id);

	for (; *debug_folders && !found; debug_folders++) {
		found = open_candidate(xasprintf("%s%s/%s", *debug_folders, folder, name), id);
		if (!found)
			found = open_candidate(xasprintf("%s/%s", *debug_folders, name), id);
	}
	return found ? found : open_candidate(xasprintf("%s/%s", folder, name), id);
}

struct elf_file *elf_file_find_debug(const struct elf_file *f, const char *const *debug_folders)
{
	struct elf_file *found = elf_file_find_by_id(f->build_id, debug_folders);
	char *real = found ? NULL : realpath(f->path, NULL);
	GElf_Word crc = 0;

	if (!real)
		return found;

	const char *link = dwelf_elf_gnu_debuglink(f->elf, &crc);
	AUTO_FREE char *name = link ? xstrdup(link) : xasprintf("%s.debug", strrchr(real, '/') + 1);
	AUTO_FREE char *id = is_content_hash(f->build_id) ? xasprintf(CONTENT_HASH "%08x", crc)
							  : xstrdup(f->build_id);
	found = find_by_name(dirname(real), name, id, debug_folders);
	free(real);
	return found;
}
