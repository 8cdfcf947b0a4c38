// A program keeps its own libm and compiler helpers, though they come after the library on the command line.

#include <errno.h>
#include <groundgate.h>
#include <math.h>

int main(void) {
    volatile double negative = -7;
    __extension__ volatile __int128 wide = 7;
    // Rust's `sqrt` sets no `errno`.
    bool is_libm = isnan(sqrt(negative)) && errno == EDOM;
    return !(is_libm && fmod(negative, 3) == -1 && wide / (wide - 4) == 2 && groundgate_pack_size() > 0);
}
