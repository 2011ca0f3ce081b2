#include "mesh/formats/gltf/accessor.hpp"

#include <algorithm>
#include <ranges>

#include "base/bytes.hpp"

namespace meshsmith::gltf {
namespace {

/// Calls `work` with a value of the C++ type that stores the component.
template <typename Work>
auto with_stored_type(Component component, const Work& work) {
    switch (component) {
        case Component::i8: return work(std::int8_t{});
        case Component::u8: return work(std::uint8_t{});
        case Component::i16: return work(std::int16_t{});
        case Component::u16: return work(std::uint16_t{});
        case Component::u32: return work(std::uint32_t{});
        case Component::f32: break;
    }
    return work(float{});
}

/// Where an element's bytes are, or null for zeros.
const std::uint8_t* find_element(const Accessor& accessor, std::size_t element) {
    if (const Sparse& sparse = accessor.sparse; sparse.count > 0) {
        const auto replaced = [&](std::size_t entry) {
            return unsigned_at(sparse.indices, sparse.index_component, entry);
        };
        const auto entries = std::views::iota(std::size_t{0}, sparse.count);
        const auto entry = std::ranges::lower_bound(entries, element, {}, replaced);
        if (entry != entries.end() && replaced(*entry) == element)
            return sparse.values.data() + *entry * accessor.width * size_of(accessor.component);
    }
    return accessor.data.empty() ? nullptr : accessor.data.data() + element * accessor.stride;
}

}  // namespace

std::size_t size_of(Component component) {
    return with_stored_type(component, [](auto stored) { return sizeof(stored); });
}

bool is_unsigned(Component component) {
    return component == Component::u8 || component == Component::u16 || component == Component::u32;
}

Index unsigned_at(ByteView packed, Component component, std::size_t position) {
    if (component == Component::u8) return packed[position];
    if (component == Component::u16) return load<std::uint16_t>(&packed[position * 2]);
    return load<std::uint32_t>(&packed[position * 4]);
}

double interpreted(const Accessor& accessor, double stored) {
    if (!accessor.normalized || accessor.component == Component::f32) return stored;
    const double most = with_stored_type(accessor.component, []<typename Stored>(Stored) {
        return static_cast<double>(std::numeric_limits<Stored>::max());
    });
    return std::max(stored / most, -1.0);
}

std::vector<Index> read_indices(const Accessor& accessor) {
    std::vector<Index> indices(accessor.count);
    if (!accessor.data.empty())
        for (std::size_t i = 0; i < indices.size(); ++i)
            indices[i] = unsigned_at(accessor.data.subspan(i * accessor.stride), accessor.component, 0);
    const Sparse& sparse = accessor.sparse;
    for (std::size_t entry = 0; entry < sparse.count; ++entry)
        indices[unsigned_at(sparse.indices, sparse.index_component, entry)] =
            unsigned_at(sparse.values, accessor.component, entry);
    return indices;
}

template <typename Vector>
std::vector<Vector> read_vectors(const Accessor& accessor, std::span<const Index> elements) {
    std::vector<Vector> vectors(elements.size(), Vector(1));
    const int width = std::min(Vector::length(), static_cast<int>(accessor.width));
    with_stored_type(accessor.component, [&]<typename Stored>(Stored) {
        for (std::size_t i = 0; i < elements.size(); ++i) {
            const std::uint8_t* element = find_element(accessor, elements[i]);
            for (int k = 0; k < width; ++k) {
                const Stored stored = element ? load<Stored>(element + k * sizeof(Stored)) : 0;
                if constexpr (std::is_same_v<Stored, float>) {
                    vectors[i][k] = stored;
                } else {
                    vectors[i][k] = static_cast<float>(interpreted(accessor, stored));
                }
            }
        }
    });
    return vectors;
}

std::array<float, 16> read_matrix(const Accessor& accessor, std::size_t element) {
    const std::uint8_t* bytes = find_element(accessor, element);
    return bytes ? load<std::array<float, 16>>(bytes) : std::array<float, 16>{};
}

template std::vector<Vec2> read_vectors(const Accessor&, std::span<const Index>);
template std::vector<Vec4> read_vectors(const Accessor&, std::span<const Index>);
template std::vector<Vec3> read_vectors(const Accessor&, std::span<const Index>);

}  // namespace meshsmith::gltf
