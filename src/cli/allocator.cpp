// mimalloc reuses large buffers and asks for huge pages, which saves a sixth of a conversion's time
// in page faults. The choice is the command's: a program that embeds the library makes its own.
#include <mimalloc-new-delete.h>
