// Where glslang's checkout has this header.
#include "../glslang/SPIRV/disassemble.h"
