// What the C tests share. Memory has exactly the size asked for, so that a sanitizer sees any byte beyond it.

#include <groundgate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(1)))
#define OK(call) EXPECT((call) == GROUNDGATE_OK)

static char *read_file(const char *path, size_t *length) {
    FILE *file = fopen(path, "rb");
    EXPECT(file && fseek(file, 0, SEEK_END) == 0);
    *length = (size_t)ftell(file);
    rewind(file);
    char *bytes = malloc(*length);
    EXPECT(bytes && fread(bytes, 1, *length, file) == *length && fclose(file) == 0);
    return bytes;
}

// The gate is at the start of its memory, so `free` takes it.
static groundgate_gate *start_gate(const groundgate_pack *pack) {
    groundgate_gate *gate;
    size_t size = groundgate_gate_size(pack);
    OK(groundgate_gate_start(malloc(size), size, pack, &gate));
    return gate;
}
