// Profiles.
#ifndef GLISSA_GLSLANG_MACHINEINDEPENDENT_VERSIONS_H
#define GLISSA_GLSLANG_MACHINEINDEPENDENT_VERSIONS_H

enum EProfile : unsigned {
  EBadProfile = 0, ENoProfile = 1, ECoreProfile = 2, ECompatibilityProfile = 4, EEsProfile = 8, EProfileCount = 9,
};

#endif
