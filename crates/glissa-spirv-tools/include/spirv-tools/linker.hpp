// glissa has no linker of modules. This file is for programs that include it and call nothing of it.
#include "libspirv.hpp"
