#include "record/source/sampling/build_id.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "common/base/clock.h"
#include "common/base/io.h"

#define MAX_NOTE_BYTES 65536
#define CHUNK_SIZE 65536

char *identity_hex(const uint8_t *bytes, size_t size)
{
	char *hex = xcalloc(2 * size + 1, 1);

	for (size_t i = 0; i < size; i++)
		snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
	return hex;
}

static bool read_at(int fd, void *data, size_t size, uint64_t offset)
{
	return offset <= INT64_MAX && pread(fd, data, size, (off_t)offset) == (ssize_t)size;
}

static uint64_t round_up(uint64_t size, uint64_t alignment)
{
	return (size + alignment - 1) & ~(alignment - 1);
}

static char *find_in_notes(const uint8_t *notes, size_t size, uint64_t alignment)
{
	Elf64_Nhdr note; /* the same in both classes */

	for (uint64_t at = 0; at + sizeof(note) <= size;) {
		memcpy(&note, notes + at, sizeof(note));

		uint64_t name = at + sizeof(note),
			 value = round_up(name + note.n_namesz, alignment);

		if (value + note.n_descsz > size)
			break;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_descsz && note.n_namesz == 4 &&
		    !memcmp(notes + name, "GNU", 4))
			return identity_hex(notes + value, note.n_descsz);
		at = round_up(value + note.n_descsz, alignment);
	}
	return NULL;
}

static char *find_in_segment(int fd, const Elf64_Phdr *segment)
{
	size_t size = segment->p_filesz < MAX_NOTE_BYTES ? segment->p_filesz : MAX_NOTE_BYTES;
	AUTO_FREE uint8_t *notes = xcalloc(size + 1, 1);
	char *id = NULL;

	if (read_at(fd, notes, size, segment->p_offset))
		id = find_in_notes(notes, size, segment->p_align == 8 ? 8 : 4);
	return id;
}

/* Only a file that this machine has mapped comes here, so its byte order is ours. */
union elf_header {
	Elf64_Ehdr wide;
	Elf32_Ehdr narrow;
};

static bool read_segment(int fd, const union elf_header *h, unsigned index, Elf64_Phdr *segment)
{
	Elf32_Phdr narrow;

	if (h->wide.e_ident[EI_CLASS] == ELFCLASS64)
		return index < h->wide.e_phnum &&
		       read_at(fd, segment, sizeof(*segment),
			       h->wide.e_phoff + index * sizeof(*segment));
	if (index >= h->narrow.e_phnum ||
	    !read_at(fd, &narrow, sizeof(narrow), h->narrow.e_phoff + index * sizeof(narrow)))
		return false;
	*segment = (Elf64_Phdr){ .p_type = narrow.p_type,
				 .p_offset = narrow.p_offset,
				 .p_filesz = narrow.p_filesz,
				 .p_align = narrow.p_align };
	return true;
}

static char *read_build_id(int fd)
{
	union elf_header header;
	Elf64_Phdr segment;
	char *id = NULL;

	if (!read_at(fd, &header, sizeof(header), 0) ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG) != 0)
		return NULL;
	for (unsigned i = 0; !id && read_segment(fd, &header, i, &segment); i++)
		if (segment.p_type == PT_NOTE)
			id = find_in_segment(fd, &segment);
	return id;
}

static char *hash_content(int fd)
{
	AUTO_FREE uint8_t *chunk = xcalloc(CHUNK_SIZE, 1);
	uLong crc = 0;
	ssize_t got;

	while ((got = read_some(fd, chunk, CHUNK_SIZE)) > 0)
		crc = crc32(crc, chunk, (uInt)got);
	return got < 0 ? NULL : xasprintf("crc32:%08lx", crc);
}

static int64_t ns_of(struct timespec time)
{
	return (int64_t)((uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec);
}

static bool is_as_mapped(const struct stat *st, uint64_t inode, int64_t mapped_wall_ns)
{
	int64_t written_ns = ns_of(st->st_mtim);

	/* An overlay file system adds high bits to the inode number. A modification time in the
	 * future comes from another machine's clock. */
	return S_ISREG(st->st_mode) && (uint32_t)st->st_ino == (uint32_t)inode &&
	       (written_ns <= mapped_wall_ns || written_ns > clock_ns(CLOCK_REALTIME));
}

const char *identity_of_file(struct identity_cache *cache, const char *path, uint64_t inode,
			     int64_t mapped_wall_ns)
{
	struct stat st;

	/* Before the open, which can disturb a device. */
	if (stat(path, &st) < 0 || !is_as_mapped(&st, inode, mapped_wall_ns))
		return NULL;

	const uint64_t key[] = { st.st_dev, st.st_ino, (uint64_t)st.st_size,
				 (uint64_t)ns_of(st.st_ctim) };
	size_t index = names_add_bytes(&cache->files, key, sizeof(key));

	if (index == cache->ids.count) {
		int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
		char *id = fd < 0 ? NULL : read_build_id(fd);

		*ARRAY_ADD(cache->ids) = id || fd < 0 ? id : hash_content(fd);
		if (fd >= 0)
			close(fd);
	}
	return cache->ids.items[index];
}

void identity_cache_clear(struct identity_cache *cache)
{
	ARRAY_FREE_ALL(cache->ids);
	names_clear(&cache->files);
	*cache = (struct identity_cache){ 0 };
}
