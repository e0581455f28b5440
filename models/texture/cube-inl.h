// Between directions and the faces of a cube map.
#if defined(DTEXL_CUBE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DTEXL_CUBE_INL_H
#undef DTEXL_CUBE_INL_H
#else
#define DTEXL_CUBE_INL_H
#endif

#include <array>

#include "models/texture/channel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dtexl::HWY_NAMESPACE::texturing {

using Vector3 = std::array<Floats, 3>;

/// A face is its layer: twice its axis, plus one if it looks down that axis. Ties go to z, then y.
HWY_INLINE Ints face_of(const Vector3& direction) {
  const auto& [x, y, z] = direction;
  const auto on_y = Abs(y) >= Abs(x);
  const Floats flat = IfThenElse(on_y, y, x);
  const auto on_z = Abs(z) >= Abs(flat);
  const Ints axis = IfThenElse(RebindMask(di, on_z), ints(4), IfThenElseZero(RebindMask(di, on_y), ints(2)));
  return axis + IfThenElseZero(RebindMask(di, IfThenElse(on_z, z, flat) < floats(0)), ints(1));
}

HWY_INLINE Floats signed_by(Ints face, Floats value) {
  return Xor(value, BitCast(df, hn::ShiftLeft<31>(face)));
}

/// Turns a vector into a face's frame: OpenGL's sc, tc and |ma|.
HWY_INLINE Vector3 to_face(Ints face, const Vector3& vector) {
  const auto& [x, y, z] = vector;
  const Mask on_x = face<ints(2), on_z = face> ints(3);
  return {select(on_x, signed_by(face, Neg(z)), select(on_z, signed_by(face, x), x)),
          select(Or(on_x, on_z), Neg(y), signed_by(face, z)),
          signed_by(face, select(on_x, x, select(on_z, z, y)))};
}

HWY_INLINE Vector3 from_face(Ints face, const Vector3& vector) {
  const auto& [s, t, major] = vector;
  const Mask on_x = face<ints(2), on_z = face> ints(3);
  return {select(on_x, signed_by(face, major), select(on_z, signed_by(face, s), s)),
          select(Or(on_x, on_z), Neg(t), signed_by(face, major)),
          signed_by(face, select(on_x, Neg(s), select(on_z, major, t)))};
}

struct CubeTexel {
  Ints face, x, y;
};

/// Moves a texel that is one step past an edge of its face onto the next face. One past a corner stays out.
HWY_INLINE CubeTexel fold_over_edge(const CubeTexel& texel, Ints size) {
  // In half texels from the cube's centre every value is a small integer, so all of this is exact.
  const Floats side = to_floats(size), inside = side - floats(1);
  const Floats s = to_floats(texel.x + texel.x) - inside, t = to_floats(texel.y + texel.y) - inside;
  const Mask folds = RebindMask(di, Xor(Abs(s) > side, Abs(t) > side));
  const Vector3 direction =
      from_face(texel.face, {Clamp(s, Neg(side), side), Clamp(t, Neg(side), side), inside});
  const Ints face = face_of(direction);
  const Vector3 folded = to_face(face, direction);
  return {IfThenElse(folds, face, texel.face),
          IfThenElse(folds, hn::ShiftRight<1>(NearestInt(folded[0] + inside)), texel.x),
          IfThenElse(folds, hn::ShiftRight<1>(NearestInt(folded[1] + inside)), texel.y)};
}

}  // namespace dtexl::HWY_NAMESPACE::texturing
HWY_AFTER_NAMESPACE();

#endif
