#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mesh/model/geometry.hpp"
#include "meshsmith/bytes.hpp"

namespace meshsmith::gltf {

enum class Component { i8 = 5120, u8 = 5121, i16 = 5122, u16 = 5123, u32 = 5125, f32 = 5126 };

[[nodiscard]] std::size_t size_of(Component component);
[[nodiscard]] bool is_unsigned(Component component);

/// Elements that replace some of an accessor's own. Their indices rise strictly and are in range.
struct Sparse {
    std::size_t count = 0;
    Component index_component = Component::u32;
    ByteView indices;
    ByteView values;
};

/// A typed view into the file. Where `readable`, every element below `count` lies inside `data`.
struct Accessor {
    bool readable = false;
    Component component = Component::f32;
    bool normalized = false;
    std::size_t width = 0;  ///< Components in an element.
    std::size_t count = 0;
    std::size_t stride = 0;
    ByteView data;  ///< The elements' bytes, or empty for an accessor of zeros.
    Sparse sparse;
    std::optional<DBox> bounds;  ///< The declared bounds of three components, in the units that reading gives.
};

/// Element `position` of a tightly packed array of unsigned integers.
[[nodiscard]] Index unsigned_at(ByteView packed, Component component, std::size_t position);

/// What a stored value means, for an accessor that may be normalised.
[[nodiscard]] double interpreted(const Accessor& accessor, double stored);

/// Reads every element of a readable accessor of unsigned scalars.
[[nodiscard]] std::vector<Index> read_indices(const Accessor& accessor);

/// The chosen elements of a readable accessor, each below its count. Components that the accessor
/// lacks are 1. The values may be infinite or NaN.
template <typename Vector>
[[nodiscard]] std::vector<Vector> read_vectors(const Accessor& accessor, std::span<const Index> elements);

/// One element of a readable accessor of float matrices. The values may be infinite or NaN.
[[nodiscard]] std::array<float, 16> read_matrix(const Accessor& accessor, std::size_t element);

}  // namespace meshsmith::gltf
