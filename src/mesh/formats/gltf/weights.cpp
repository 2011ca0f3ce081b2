#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "mesh/formats/gltf/primitive.hpp"
#include "mesh/formats/gltf/sections.hpp"

namespace meshsmith::gltf {
namespace {

Weights faulty(std::string message) {
    return {.fault = Finding{
                .code = Code::invalid_skin, .message = std::move(message), .remedy = std::string(export_again)}};
}

}  // namespace

Weights decode_weights(const Document& document, const Primitive& primitive, std::span<const Index> vertices) {
    if (primitive.skinning.size() > max_influence_sets)
        return faulty(concat("There are more than ", max_influence_sets, " sets of joints and weights."));
    const auto has_four = [&](Index index) {
        return index != no_index && document.accessors[index].readable && document.accessors[index].width == 4 &&
               document.accessors[index].count == document.accessors[primitive.positions].count;
    };
    std::vector<std::pair<std::vector<Vec4>, std::vector<Vec4>>> sets;
    for (const auto& [joints, weights] : primitive.skinning) {
        if (!has_four(joints) || !has_four(weights) || document.accessors[joints].normalized)
            return faulty(concat("JOINTS_", sets.size(), " and WEIGHTS_", sets.size(),
                                 " must each be 4 numbers for each vertex, and the joints whole ones."));
        sets.emplace_back(read_vectors<Vec4>(document.accessors[joints], vertices),
                          read_vectors<Vec4>(document.accessors[weights], vertices));
    }

    Weights result;
    result.influences.reserve(vertices.size());
    std::set<Index> used;
    std::vector<Influence> listed;
    for (std::size_t vertex = 0; vertex < vertices.size(); ++vertex) {
        listed.clear();
        float total = 0;
        for (const auto& [joints, weights] : sets) {
            for (int k = 0; k < 4; ++k) {
                const float joint = joints[vertex][k];
                const float weight = weights[vertex][k];
                if (weight == 0) continue;
                const bool is_usable =
                    std::abs(weight) < 1e9F && joint >= 0 && joint < 1e7F && joint == std::floor(joint);
                if (!is_usable)
                    return faulty(concat("A joint or a weight of vertex ", vertices[vertex],
                                         " is not a number, or is absurdly large."));
                result.unnormalised |= weight < 0;
                total += weight;
                listed.push_back({.joint = static_cast<Index>(joint), .weight = weight});
            }
        }
        // Wide enough for four weights rounded to bytes.
        result.unnormalised |= !listed.empty() && std::abs(total - 1) > 0.008F;
        const Heaviest found = heaviest(listed, Influences().slots.size());
        for (const Influence& influence : found.kept) used.insert(influence.joint);
        result.most = std::max(result.most, found.found);
        result.influences.push_back(found.kept);
    }
    result.joints.assign_range(used);
    return result;
}

}  // namespace meshsmith::gltf
