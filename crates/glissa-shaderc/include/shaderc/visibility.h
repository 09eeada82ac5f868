/* The functions need no attribute on any system. */
#ifndef GLISSA_SHADERC_VISIBILITY_H
#define GLISSA_SHADERC_VISIBILITY_H

#define SHADERC_EXPORT

#endif
