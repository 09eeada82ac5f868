// The type of a reflected object, from TObjectReflection::getType(). It can only be read.
//
// The names are glslang's. The numbers are not: they are those of src/types.rs.
#ifndef GLISSA_GLSLANG_INCLUDE_TYPES_H
#define GLISSA_GLSLANG_INCLUDE_TYPES_H

#include <cassert> // Programs count on getting it from glslang's header.
#include <string>
#include <vector>

#include "glissa.h"

namespace glslang {

using TString = std::string;

enum TBasicType {
  EbtFloat, EbtDouble, EbtFloat16, EbtInt8, EbtUint8, EbtInt16, EbtUint16, EbtInt, EbtUint, EbtInt64, EbtUint64, EbtBool,
  EbtVoid, EbtAtomicUint, EbtSampler, EbtStruct, EbtBlock, EbtAccStruct, EbtReference,
  EbtNumTypes, // Any other: a tensor, a long vector, bfloat16_t, or a float of 8 bits or fewer.
};

enum TSamplerDim { EsdNone, Esd1D, Esd2D, Esd3D, EsdCube, EsdRect, EsdBuffer, EsdSubpass };
enum TStorageQualifier { EvqTemporary, EvqVaryingIn, EvqVaryingOut, EvqUniform, EvqBuffer };
enum TLayoutPacking { ElpNone, ElpShared, ElpStd140, ElpStd430, ElpPacked, ElpScalar };
enum TLayoutMatrix { ElmNone, ElmRowMajor, ElmColumnMajor };

// As SPIR-V numbers them.
enum TLayoutFormat {
  ElfNone, ElfRgba32f, ElfRgba16f, ElfR32f, ElfRgba8, ElfRgba8Snorm, ElfRg32f, ElfRg16f, ElfR11fG11fB10f, ElfR16f,
  ElfRgba16, ElfRgb10A2, ElfRg16, ElfRg8, ElfR16, ElfR8, ElfRgba16Snorm, ElfRg16Snorm, ElfRg8Snorm, ElfR16Snorm,
  ElfR8Snorm, ElfRgba32i, ElfRgba16i, ElfRgba8i, ElfR32i, ElfRg32i, ElfRg16i, ElfRg8i, ElfR16i, ElfR8i, ElfRgba32ui,
  ElfRgba16ui, ElfRgba8ui, ElfR32ui, ElfRgb10a2ui, ElfRg32ui, ElfRg16ui, ElfRg8ui, ElfR16ui, ElfR8ui, ElfR64ui, ElfR64i,
};

inline bool glissaHas(const glissa_type_t &row, glissa_type_bit_t bit) { return (row.bits >> bit & 1) != 0; }

// Of a type that is no EbtSampler, all fields are false or none.
struct TSampler {
  explicit TSampler(const glissa_type_t &row)
      : type(TBasicType(row.sampled_type)), dim(TSamplerDim(row.dim)), arrayed(glissaHas(row, GLISSA_ARRAYED)),
        shadow(glissaHas(row, GLISSA_SHADOW)), ms(glissaHas(row, GLISSA_MULTISAMPLE)),
        image(glissaHas(row, GLISSA_IMAGE) || dim == EsdSubpass), combined(glissaHas(row, GLISSA_COMBINED)),
        sampler(glissaHas(row, GLISSA_PURE_SAMPLER)) {}

  TBasicType getBasicType() const { return type; }
  bool is1D() const { return dim == Esd1D; }
  bool is2D() const { return dim == Esd2D; }
  bool isRect() const { return dim == EsdRect; }
  bool isBuffer() const { return dim == EsdBuffer; }
  bool isSubpass() const { return dim == EsdSubpass; }
  bool isArrayed() const { return arrayed; }
  bool isShadow() const { return shadow; }
  bool isMultiSample() const { return ms; }
  bool isCombined() const { return combined; }
  bool isPureSampler() const { return sampler; }
  bool isImage() const { return image && !isSubpass(); }
  // With or without its sampler.
  bool isTexture() const { return !sampler && !image; }

  TBasicType type;
  TSamplerDim dim;
  bool arrayed, shadow, ms, image, combined, sampler;
};

class TQualifier {
public:
  // What stands for a number that the shader neither gives nor gets by mapping.
  enum : unsigned { layoutLocationEnd = ~0u, layoutSetEnd = ~0u, layoutBindingEnd = ~0u };

  explicit TQualifier(const glissa_type_t &row)
      : storage(TStorageQualifier(row.storage)), layoutPacking(TLayoutPacking(row.packing)),
        layoutMatrix(TLayoutMatrix(row.matrix_order)), layoutFormat(TLayoutFormat(row.format)),
        layoutLocation(unsigned(row.location)), layoutSet(unsigned(row.set)), layoutBinding(unsigned(row.binding)),
        readonly(glissaHas(row, GLISSA_READONLY)), writeonly(glissaHas(row, GLISSA_WRITEONLY)),
        coherent(glissaHas(row, GLISSA_COHERENT)), volatil(glissaHas(row, GLISSA_VOLATILE)),
        restrict(glissaHas(row, GLISSA_RESTRICT)), flat(glissaHas(row, GLISSA_FLAT)),
        layoutPushConstant(glissaHas(row, GLISSA_PUSH_CONSTANT)) {}

  bool isPipeInput() const { return storage == EvqVaryingIn; }
  bool isPipeOutput() const { return storage == EvqVaryingOut; }
  bool isUniformOrBuffer() const { return storage == EvqUniform || storage == EvqBuffer; }
  bool isReadOnly() const { return readonly; }
  bool isWriteOnly() const { return writeonly; }
  bool isPushConstant() const { return layoutPushConstant; }
  bool hasFormat() const { return layoutFormat != ElfNone; }
  TLayoutFormat getFormat() const { return layoutFormat; }
  bool hasLocation() const { return layoutLocation != layoutLocationEnd; }
  bool hasSet() const { return layoutSet != layoutSetEnd; }
  bool hasBinding() const { return layoutBinding != layoutBindingEnd; }

  TStorageQualifier storage;
  TLayoutPacking layoutPacking;
  TLayoutMatrix layoutMatrix;
  TLayoutFormat layoutFormat;
  unsigned layoutLocation, layoutSet, layoutBinding;
  bool readonly, writeonly, coherent, volatil, restrict, flat, layoutPushConstant;
};

// Dimension 0 is the outermost. A size that is not known is 0.
class TArraySizes {
public:
  explicit TArraySizes(const glissa_type_t &row) : sizes(row.array_sizes, row.array_sizes + row.array_dimensions) {}

  int getNumDims() const { return int(sizes.size()); }
  int getDimSize(int dimension) const { return size_t(dimension) < sizes.size() ? int(sizes[size_t(dimension)]) : 0; }
  int getOuterSize() const { return getDimSize(0); }

  int getCumulativeSize() const {
    unsigned product = 1;
    for (unsigned size : sizes)
      product *= size;
    return int(product);
  }

private:
  std::vector<unsigned> sizes;
};

class TType;

struct TTypeLoc {
  const TType *type;
};

using TTypeList = std::vector<TTypeLoc>;

class TType {
public:
  TType(const glissa_type_t &own, const TTypeList *ownMembers)
      : row(own), fieldName(own.field_name), typeName(own.type_name), sampler(own), qualifier(own), arraySizes(own),
        members(ownMembers) {}

  // These describe the elements of an array.
  TBasicType getBasicType() const { return TBasicType(row.basic_type); }
  int getVectorSize() const { return row.vector_size; }
  int getMatrixCols() const { return row.columns; }
  int getMatrixRows() const { return row.rows; }
  bool isVector() const { return row.vector_size > 1; }
  bool isMatrix() const { return row.columns > 0; }
  bool isStruct() const { return getBasicType() == EbtStruct || getBasicType() == EbtBlock; }
  bool isReference() const { return getBasicType() == EbtReference; }
  bool isAtomic() const { return getBasicType() == EbtAtomicUint; }
  bool isOpaque() const { return getBasicType() == EbtSampler || isAtomic() || getBasicType() == EbtAccStruct; }
  bool isTexture() const { return getBasicType() == EbtSampler && sampler.isTexture(); }
  bool isImage() const { return sampler.isImage(); }
  bool isSubpass() const { return sampler.isSubpass(); }
  const TSampler &getSampler() const { return sampler; }
  const TTypeList *getStruct() const { return members; }
  const TString &getTypeName() const { return typeName; }

  bool isScalar() const { return !isVector() && !isMatrix() && !isStruct() && !isArray(); }
  bool isArray() const { return arraySizes.getNumDims() > 0; }
  bool isSizedArray() const { return arraySizes.getOuterSize() != 0; }
  bool isUnsizedArray() const { return isArray() && !isSizedArray(); }
  const TArraySizes *getArraySizes() const { return isArray() ? &arraySizes : nullptr; }
  int getOuterArraySize() const { return arraySizes.getOuterSize(); }
  int getCumulativeArraySize() const { return arraySizes.getCumulativeSize(); }

  const TQualifier &getQualifier() const { return qualifier; }
  // It is empty unless this is a member.
  const TString &getFieldName() const { return fieldName; }

private:
  glissa_type_t row;
  TString fieldName, typeName;
  TSampler sampler;
  TQualifier qualifier;
  TArraySizes arraySizes;
  const TTypeList *members;
};

// Owns the types of a program. It is not part of glslang's interface.
class TTypeTable {
public:
  // It is called once, as the types point at each other.
  void read(const glissa_type_t *rows, size_t count) {
    lists.resize(count);
    types.reserve(count);
    for (size_t i = 0; i < count; i++)
      types.emplace_back(rows[i], rows[i].member_count > 0 ? &lists[rows[i].first_member] : nullptr);
    for (size_t i = 0; i < count; i++) {
      // All uses of a structure share a list, which the first one fills.
      for (size_t member = 0; member < rows[i].member_count; member++) {
        TTypeList &list = lists[rows[i].first_member];
        if (list.size() == rows[i].member_count)
          break;
        list.push_back({&types[rows[i].first_member + member]});
      }
    }
  }

  const TType *at(int index) const { return size_t(index) < types.size() ? &types[size_t(index)] : nullptr; }

private:
  std::vector<TType> types;
  // By the index of the first member.
  std::vector<TTypeList> lists;
};

} // namespace glslang

#endif
