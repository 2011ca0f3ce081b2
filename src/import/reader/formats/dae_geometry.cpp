#include "import/reader/formats/dae_geometry.hpp"

#include <algorithm>
#include <ranges>

#include "import/reader/formats/holes.hpp"
#include "import/reader/formats/words.hpp"

namespace meshsmith::import {
namespace {

/// One attribute of a list of polygons, and where its values lie in the mesh.
struct DaeInput {
    std::string_view semantic;
    std::size_t offset = 0;  ///< Among the indices of each corner.
    std::size_t uv_set = 0;
    Index first = 0;
    Index count = 0;
};

class DaeMeshReader {
public:
    DaeMeshReader(pugi::xml_node geometry, const DaeIndex& index, std::set<std::string_view>& dropped)
        : element_(geometry.child("mesh")), index_(index), dropped_(dropped) {
        result_.mesh.positions = read_dae_positions(geometry, index);
    }

    std::expected<DaeGeometry, std::string> read() {
        for (const pugi::xml_node list : element_.children()) {
            const std::string_view kind = list.name();
            if (kind == "lines" || kind == "linestrips") dropped_.emplace("lines");
            if (kind != "triangles" && kind != "polylist" && kind != "polygons" && kind != "tristrips" &&
                kind != "trifans")
                continue;
            start_list(list);
            if (kind == "triangles" || kind == "polylist") {
                add_counted_polygons(list);
            } else {
                for (const pugi::xml_node child : list.children()) add_separate_polygon(kind, child);
            }
        }
        if (has_bad_index_) return std::unexpected("uses a vertex that it does not have");
        return std::move(result_);
    }

private:
    template <typename Value>
    void load(CornerAttribute<Value>& attribute, pugi::xml_node source, DaeInput input) {
        const auto [known, is_new] = loaded_.try_emplace({source, input.semantic, input.uv_set});
        if (is_new) {
            const DaeSource values = read_source(source, Value::length());
            known->second = {attribute.values.size(), values.size()};
            for (std::size_t item = 0; item < values.size(); ++item)
                attribute.values.emplace_back(as_floats(values.at(item)));
        }
        std::tie(input.first, input.count) = known->second;
        inputs_.push_back(input);
    }

    void add_input(pugi::xml_node element, std::size_t offset) {
        constexpr std::size_t most_sets = 8;
        Mesh& mesh = result_.mesh;
        DaeInput input{.semantic = element.attribute("semantic").value(), .offset = offset};
        const pugi::xml_node source = source_of(element, element_, index_);
        const auto taken = static_cast<std::size_t>(std::ranges::count(inputs_, input.semantic, &DaeInput::semantic));
        if (input.semantic == "NORMAL" && taken == 0) load(mesh.normals, source, input);
        if (input.semantic == "COLOR" && taken == 0) load(mesh.colours, source, input);
        if (input.semantic == "COLOR" && taken > 0) dropped_.emplace("further sets of vertex colours");
        if (input.semantic != "TEXCOORD") return;
        const std::string name = std::to_string(element.attribute("set").as_ullong(taken));
        input.uv_set = std::ranges::find(mesh.uv_sets, name, &UvSet::name) - mesh.uv_sets.begin();
        const auto fills_set = [&](const DaeInput& other) {
            return other.semantic == input.semantic && other.uv_set == input.uv_set;
        };
        if (input.uv_set >= most_sets || std::ranges::any_of(inputs_, fills_set)) return;
        if (input.uv_set == mesh.uv_sets.size()) mesh.uv_sets.push_back({name});
        load(mesh.uv_sets[input.uv_set].uvs, source, input);
    }

    void start_list(pugi::xml_node list) {
        inputs_.clear();
        stride_ = 1;
        position_offset_ = 0;
        for (const pugi::xml_node input : list.children("input")) {
            const std::size_t offset = input.attribute("offset").as_uint();
            stride_ = std::max(stride_, offset + 1);
            if (std::string_view(input.attribute("semantic").value()) != "VERTEX") {
                add_input(input, offset);
                continue;
            }
            position_offset_ = offset;
            for (const pugi::xml_node own : element_.child("vertices").children("input")) add_input(own, offset);
        }
        const auto [slot, is_new] = slots_.try_emplace(list.attribute("material").value(), slots_.size());
        if (is_new) result_.symbols.emplace_back(slot->first);
        slot_ = slot->second;
    }

    /// `corners` are places in the list of indices, counted in corners.
    void add_polygon(std::span<const double> indices, const std::ranges::range auto& corners) {
        Mesh& mesh = result_.mesh;
        for (const std::size_t corner : corners) {
            for (const DaeInput& input : inputs_) {
                const Index item = as_index(indices[corner * stride_ + input.offset]);
                const Index value = item < input.count ? input.first + item : no_index;
                if (input.semantic == "NORMAL") mesh.normals.set(mesh.corners.size(), value);
                if (input.semantic == "COLOR") mesh.colours.set(mesh.corners.size(), value);
                if (input.semantic == "TEXCOORD") mesh.uv_sets[input.uv_set].uvs.set(mesh.corners.size(), value);
            }
            mesh.corners.push_back(as_index(indices[corner * stride_ + position_offset_]));
            has_bad_index_ |= mesh.corners.back() >= mesh.positions.size();
        }
        mesh.end_polygon(slot_);
    }

    /// The indices are believed over the counts, where they make whole polygons.
    void add_counted_polygons(pugi::xml_node list) {
        std::vector<double> indices;
        for (const pugi::xml_node part : list.children("p")) indices.append_range(numbers_of(part.child_value()));
        const std::size_t corners = indices.size() / stride_;
        const std::vector<double> sizes = numbers_of(list.child_value("vcount"));
        const bool are_alike = std::ranges::all_of(sizes, [&](double size) { return size == sizes.front(); });
        std::size_t count = 0;
        for (std::size_t first = 0; first < corners; ++count) {
            const std::size_t size = sizes.empty()          ? 3
                                     : are_alike            ? as_index(sizes.front())
                                     : count < sizes.size() ? as_index(sizes[count])
                                                            : corners + 1;
            if (size > corners - first || (size == 0 && are_alike)) {
                result_.had_wrong_counts = true;
                return;
            }
            add_polygon(indices, std::views::iota(first, first + size));
            first += size;
        }
        result_.had_wrong_counts |= count != list.attribute("count").as_ullong(count);
    }

    /// SketchUp writes a wall with a window as a polygon with a hole.
    void add_polygon_with_holes(pugi::xml_node polygon) {
        std::vector<double> indices;
        std::vector<DVec3> positions;
        const auto loop_of = [&](pugi::xml_node element) {
            const std::vector<double> own = numbers_of(element.child_value());
            Loop loop;
            for (std::size_t at = 0; at + stride_ <= own.size(); at += stride_) {
                const Index position = as_index(own[at + position_offset_]);
                loop.push_back(positions.size());
                positions.push_back(position < result_.mesh.positions.size() ? result_.mesh.positions[position]
                                                                             : DVec3(0));
                indices.append_range(std::span(own).subspan(at, stride_));
            }
            return loop;
        };
        const Loop outline = loop_of(polygon.child("p"));
        std::vector<Loop> holes;
        for (const pugi::xml_node hole : polygon.children("h")) holes.push_back(loop_of(hole));
        add_polygon(indices, join_holes(outline, std::move(holes), positions));
    }

    void add_separate_polygon(std::string_view kind, pugi::xml_node element) {
        if (std::string_view(element.name()) == "ph") add_polygon_with_holes(element);
        if (std::string_view(element.name()) != "p") return;
        const std::vector<double> indices = numbers_of(element.child_value());
        const std::size_t corners = indices.size() / stride_;
        if (kind == "polygons") return add_polygon(indices, std::views::iota(0UZ, corners));
        for (std::size_t last = 2; last < corners; ++last)
            add_polygon(indices, kind == "trifans" ? std::array{0UZ, last - 1, last}
                                                   : std::array{last - 2 + last % 2, last - 1 - last % 2, last});
    }

    pugi::xml_node element_;
    const DaeIndex& index_;
    std::set<std::string_view>& dropped_;
    DaeGeometry result_;
    std::map<std::string_view, Index> slots_;
    /// Where each source's values start in their attribute, and how many they are.
    std::map<std::tuple<pugi::xml_node, std::string_view, std::size_t>, std::pair<Index, Index>> loaded_;
    bool has_bad_index_ = false;

    // These describe the list that is being read.
    std::vector<DaeInput> inputs_;
    std::size_t stride_ = 1;
    std::size_t position_offset_ = 0;
    Index slot_ = 0;
};

}  // namespace

std::vector<DVec3> read_dae_positions(pugi::xml_node geometry, const DaeIndex& index) {
    const pugi::xml_node mesh = geometry.child("mesh");
    const pugi::xml_node input = mesh.child("vertices").find_child_by_attribute("input", "semantic", "POSITION");
    const DaeSource source = read_source(source_of(input, mesh, index), 3);
    std::vector<DVec3> positions;
    positions.reserve(source.size());
    for (std::size_t item = 0; item < source.size(); ++item) positions.push_back(source.at(item));
    return positions;
}

std::expected<DaeGeometry, std::string> read_dae_geometry(pugi::xml_node geometry, const DaeIndex& index,
                                                          std::set<std::string_view>& dropped) {
    if (geometry.child("mesh").empty()) dropped.emplace("curves and solids");
    return DaeMeshReader(geometry, index, dropped).read();
}

}  // namespace meshsmith::import
