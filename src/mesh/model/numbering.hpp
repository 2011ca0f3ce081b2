#pragma once

#include <bit>
#include <cstring>
#include <numeric>
#include <vector>

#include "mesh/model/geometry.hpp"

namespace meshsmith {

/// Numbers distinct keys in order of first appearance. Keys are compared by their bytes, so they
/// must have no padding. This is the inner loop of welding, several times faster than unordered_map.
template <typename Key>
class Numbering {
public:
    /// At most `capacity` distinct keys may be added.
    explicit Numbering(std::size_t capacity) : slots_(std::bit_ceil(capacity + capacity / 3 + 1), no_index) {
        keys_.reserve(capacity);
    }

    Index number(const Key& key) {
        const std::size_t mask = slots_.size() - 1;
        for (std::size_t slot = hash(key) & mask, step = 1;; slot = (slot + step++) & mask) {
            if (slots_[slot] == no_index) {
                slots_[slot] = static_cast<Index>(keys_.size());
                keys_.push_back(key);
                return slots_[slot];
            }
            if (std::bit_cast<Words>(keys_[slots_[slot]]) == std::bit_cast<Words>(key)) return slots_[slot];
        }
    }

    [[nodiscard]] const std::vector<Key>& keys() const { return keys_; }
    [[nodiscard]] std::size_t size() const { return keys_.size(); }

private:
    using Words = std::array<std::uint32_t, sizeof(Key) / 4>;

    static std::size_t hash(const Key& key) {
        std::uint64_t mixed = 0;
        for (const std::uint32_t word : std::bit_cast<Words>(key))
            mixed = (std::rotl(mixed, 23) ^ word) * 0x9e3779b97f4a7c15;
        return mixed >> 32;
    }

    std::vector<Index> slots_;
    std::vector<Key> keys_;
};

/// Union-find. Each set is named by its least member.
class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

    Index find(Index member) {
        while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
        return member;
    }

    void join(Index a, Index b) {
        a = find(a);
        b = find(b);
        parents_[a < b ? b : a] = a < b ? a : b;
    }

    void join(const Triangle& triangle) {
        join(triangle[0], triangle[1]);
        join(triangle[0], triangle[2]);
    }

private:
    std::vector<Index> parents_;
};

}  // namespace meshsmith
