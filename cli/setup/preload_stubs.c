#include "cli/setup/preload_stubs.h"

#include <stddef.h>

const struct preload_stub preload_stubs[] = {
#if defined(__x86_64__)
    { "lib/i386-linux-gnu", EM_386, 0 },
    { "lib32", EM_386, 0 },
    { "lib", EM_386, 0 },
    { "lib/x86_64-linux-gnux32", EM_X86_64, 0 },
    { "libx32", EM_X86_64, 0 },
#elif defined(__aarch64__)
    { "lib/arm-linux-gnueabihf", EM_ARM, EF_ARM_EABI_VER5 | EF_ARM_ABI_FLOAT_HARD },
    { "lib/arm-linux-gnueabi", EM_ARM, EF_ARM_EABI_VER5 | EF_ARM_ABI_FLOAT_SOFT },
    { "lib", EM_ARM, EF_ARM_EABI_VER5 },
#endif
    { 0 },
};

enum { SEGMENTS = 3, LARGEST_PAGE = 0x10000 };

/* The least that glibc loads. The symbol table and the string table have only their obligatory empty entries. */
struct empty_library {
    Elf32_Ehdr header;
    Elf32_Phdr load, dynamic, stack;
    Elf32_Dyn entries[5];
    Elf32_Sym symbols[1];
    char strings[4];
};

#define AT(member) offsetof(struct empty_library, member)

static Elf32_Phdr
segment(Elf32_Word type, size_t start, size_t end, Elf32_Word alignment)
{
    return (Elf32_Phdr){ .p_type = type,
                         .p_offset = (Elf32_Off)start,
                         .p_vaddr = (Elf32_Addr)start,
                         .p_filesz = (Elf32_Word)(end - start),
                         .p_memsz = (Elf32_Word)(end - start),
                         .p_flags = PF_R | PF_W,
                         .p_align = alignment };
}

struct buf
preload_stub_render(struct arena *a, const struct preload_stub *stub)
{
    const struct empty_library library = {
        .header = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT },
                    .e_type = ET_DYN,
                    .e_machine = stub->machine,
                    .e_version = EV_CURRENT,
                    .e_phoff = AT(load),
                    .e_flags = stub->flags,
                    .e_ehsize = sizeof(Elf32_Ehdr),
                    .e_phentsize = sizeof(Elf32_Phdr),
                    .e_phnum = SEGMENTS },
        .load = segment(PT_LOAD, 0, sizeof(library), LARGEST_PAGE),
        .dynamic = segment(PT_DYNAMIC, AT(entries), AT(symbols), sizeof(Elf32_Word)),
        .stack = segment(PT_GNU_STACK, 0, 0, 0), /* without it, the program's stack would be made executable */
        .entries = { { DT_SYMTAB, { AT(symbols) } },
                     { DT_SYMENT, { sizeof(Elf32_Sym) } },
                     { DT_STRTAB, { AT(strings) } },
                     { DT_STRSZ, { sizeof(library.strings) } },
                     { DT_NULL, { 0 } } },
    };

    struct buf bytes = { .arena = a };
    buf_add(&bytes, &library, sizeof(library));
    return bytes;
}
