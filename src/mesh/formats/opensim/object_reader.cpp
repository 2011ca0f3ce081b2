#include "mesh/formats/opensim/object_reader.hpp"

#include <algorithm>
#include <charconv>

#include <glm/gtc/quaternion.hpp>
#include <pugixml.hpp>

#include "base/base64.hpp"
#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "mesh/model/geometry.hpp"

namespace meshsmith::opensim {
namespace {

using Node = pugi::xml_node;

constexpr double least_scale = 0.001;
constexpr double largest_number = 1e7;
/// The most tags and attributes that are read. Each can cost 128 bytes of memory, and a prim has about 300.
constexpr std::ptrdiff_t most_markup = 2'000'000;

std::expected<Node, std::string> parse(pugi::xml_document& document, ByteView xml) {
    if (std::ranges::count(xml, '<') + std::ranges::count(xml, '=') > most_markup)
        return std::unexpected(concat("its XML has more than ", grouped(most_markup), " tags and attributes"));
    // Only a byte-order mark is believed: saved files declare UTF-16 and are not.
    const bool is_wide = text_of(xml).starts_with("\xff\xfe");
    if (!is_wide) xml = xml.first(text_of(xml).find_last_not_of('\0') + 1);
    const pugi::xml_parse_result result =
        document.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_trim_pcdata,
                             is_wide ? pugi::encoding_utf16_le : pugi::encoding_utf8);
    if (!result) return std::unexpected(concat("its XML is damaged at byte ", result.offset));
    return document.document_element();
}

std::string_view text_in(Node node) {
    return node.text().get();
}

std::string name_in(Node node) {
    constexpr std::size_t longest = 255;
    return valid_utf8(text_in(node).substr(0, longest));
}

/// Reads an id that stands alone, or inside a `UUID` or a `Guid`. The result is empty if it is null or malformed.
std::string id_in(Node node) {
    const std::string id =
        lower_case(text_in(node.first_child().type() == pugi::node_element ? node.first_child() : node));
    return is_uuid(id) && id != null_id ? id : "";
}

bool is_true(Node node) {
    return lower_case(text_in(node)) == "true" || text_in(node) == "1";
}

/// Reads values, and remembers the first that was not what it should be.
class Values {
public:
    [[nodiscard]] const std::string& fault() const { return fault_; }

    void refuse(std::string_view name, std::string_view what) {
        if (fault_.empty()) fault_ = concat("its ", name, " is ", what);
    }

    double number(std::string_view name, std::string text) {
        if (text.empty()) return 0;
        // Some simulators write numbers as their machine's language does.
        std::ranges::replace(text, ',', '.');
        double value = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (error == std::errc() && end == text.data() + text.size() && std::abs(value) <= largest_number) return value;
        refuse(name, "not a number in range");
        return 0;
    }

    /// A signed byte may be written unsigned, and an unsigned one signed.
    template <typename Integer>
    void set(Integer& field, Node node) {
        constexpr double range = 1 << (8 * sizeof(Integer));
        const double value = number(node.name(), node.text().get());
        if (value < -range / 2 || value >= range) refuse(node.name(), "not a number in range");
        field = static_cast<Integer>(static_cast<int>(value));
    }

    /// Components go by their places, whatever their names.
    glm::dvec4 vector(Node node) {
        glm::dvec4 value(0);
        Node component = node.first_child();
        for (int k = 0; k < 4; ++k, component = component.next_sibling())
            value[k] = number(node.name(), component.text().get());
        return value;
    }

    Bytes bytes(Node node) {
        std::optional<Bytes> decoded = decode_base64(text_in(node));
        if (!decoded) refuse(node.name(), "not base64");
        return std::move(decoded).value_or(Bytes());
    }

    template <typename Packed>
    void unpack(Packed& field, Node node, std::optional<Packed> (*read)(ByteView)) {
        std::optional<Packed> packed = read(bytes(node));
        if (!packed) return refuse(node.name(), "damaged");
        field = std::move(*packed);
    }

private:
    std::string fault_;
};

/// Sets the half of `profile_curve` that is `step` times a word's place in `words`.
void set_profile_half(PrimShape& shape, Node node, std::initializer_list<std::string_view> words, int step,
                      Values& values) {
    const auto* word = std::ranges::find(words, lower_case(text_in(node)));
    std::uint8_t bits = 0;
    if (word == words.end()) {
        values.set(bits, node);
    } else {
        bits = static_cast<std::uint8_t>((word - words.begin()) * step);
    }
    const int half = 15 * step;
    shape.profile_curve = static_cast<std::uint8_t>((shape.profile_curve & ~half) | (bits & half));
}

void read_shape_number(PrimShape& shape, Node node, Values& values) {
    const std::string_view name = node.name();
    if (name == "PathCurve") values.set(shape.path_curve, node);
    if (name == "ProfileCurve") values.set(shape.profile_curve, node);
    if (name == "PathBegin") values.set(shape.path_begin, node);
    if (name == "PathEnd") values.set(shape.path_end, node);
    if (name == "PathScaleX") values.set(shape.path_scale_x, node);
    if (name == "PathScaleY") values.set(shape.path_scale_y, node);
    if (name == "PathShearX") values.set(shape.path_shear_x, node);
    if (name == "PathShearY") values.set(shape.path_shear_y, node);
    if (name == "PathTwist") values.set(shape.path_twist, node);
    if (name == "PathTwistBegin") values.set(shape.path_twist_begin, node);
    if (name == "PathRadiusOffset") values.set(shape.path_radius_offset, node);
    if (name == "PathTaperX") values.set(shape.path_taper_x, node);
    if (name == "PathTaperY") values.set(shape.path_taper_y, node);
    if (name == "PathRevolutions") values.set(shape.path_revolutions, node);
    if (name == "PathSkew") values.set(shape.path_skew, node);
    if (name == "ProfileBegin") values.set(shape.profile_begin, node);
    if (name == "ProfileEnd") values.set(shape.profile_end, node);
    if (name == "ProfileHollow") values.set(shape.profile_hollow, node);
    if (name == "ProfileShape")
        set_profile_half(
            shape, node,
            {"circle", "square", "isometrictriangle", "equilateraltriangle", "righttriangle", "halfcircle"}, 1, values);
    if (name == "HollowShape") set_profile_half(shape, node, {"same", "circle", "square", "triangle"}, 16, values);
}

/// Reads a `Shape` element. Some properties are stored twice, and the later wins.
void read_shape(Part& part, Node shape, Values& values) {
    part.shape = {.path_curve = 0, .profile_curve = 0, .path_scale_x = 0, .path_scale_y = 0};
    slprim::Sculpt& sculpt = part.extra.sculpt;
    bool is_sculpted = true;
    std::uint8_t code = 0;
    for (const Node node : shape.children()) {
        const std::string_view name = node.name();
        read_shape_number(part.shape, node, values);
        if (name == "PCode") values.set(code, node);
        if (name == "TextureEntry") part.texture_entry = values.bytes(node);
        if (name == "MatOvrd") values.unpack(part.overrides, node, slprim::read_material_overrides);
        if (name == "ExtraParams") {
            values.unpack(part.extra, node, slprim::read_extra_params);
            is_sculpted = true;
        }
        if (name == "SculptTexture") sculpt.asset = id_in(node);
        if (name == "SculptType") values.set(sculpt.type, node);
        if (name == "SculptEntry") is_sculpted = is_true(node);
        if (name == "FlexiEntry") part.extra.is_flexible = is_true(node);
        if (name == "LightEntry") part.extra.is_light = is_true(node);
    }
    if (!is_sculpted || sculpt.asset.empty() || (sculpt.type & 7) == 0) sculpt = {.type = 0};
    part.is_plant = code == 95 || code == 111 || code == 255;
}

/// Reads one prim. Its position is left to the caller, and its rotation is as written.
Part read_part(Node node, Values& values) {
    Part part{.name = name_in(node.child("Name"))};
    const glm::dvec4 turn = unit_or(values.vector(node.child("RotationOffset")), glm::dvec4(0, 0, 0, 1));
    part.pose.rotation = glm::dquat(turn.w, turn.x, turn.y, turn.z);
    part.pose.scale = glm::max(DVec3(values.vector(node.child("Scale"))), least_scale);
    if (node.child("Shape").empty()) values.refuse("Shape", "missing");
    read_shape(part, node.child("Shape"), values);
    for (const Node item : node.child("TaskInventory").children("TaskInventoryItem"))
        part.contents.push_back(static_cast<AssetType>(item.child("Type").text().as_int(-1)));
    const int physics = node.child("PhysicsShapeType").text().as_int();
    part.physics = physics == 1 ? PhysicsShape::none : physics == 2 ? PhysicsShape::convex : PhysicsShape::prim;
    part.has_particles = !text_in(node.child("ParticleSystem")).empty();
    part.has_texture_animation = !text_in(node.child("TextureAnimation")).empty();
    part.has_floating_text = !text_in(node.child("Text")).empty();
    return part;
}

/// An inventory's form has each part inside a `RootPart` or a `Part`.
Node unwrapped(Node node) {
    return node.name() == std::string_view("SceneObjectPart") ? node : node.child("SceneObjectPart");
}

void add_linkset(Object& object, Node outer, Values& values) {
    const Node inner = outer.child("SceneObjectGroup");
    const Node group = inner.empty() ? outer : inner;
    const Node root_node = unwrapped(group.child("RootPart").empty() ? group : group.child("RootPart"));
    if (root_node.empty()) return values.refuse("root prim", "missing");
    if (object.parts.empty()) {
        object.name = name_in(root_node.child("Name"));
        object.id = id_in(root_node.child("UUID"));
    }
    Part root = read_part(root_node, values);
    root.is_root = true;
    root.pose.position = values.vector(root_node.child("GroupPosition"));
    // A coalesced object places its linksets by these.
    for (int axis = 0; const char* name : {"offsetx", "offsety", "offsetz"}) {
        if (const pugi::xml_attribute offset = outer.attribute(name); !offset.empty())
            root.pose.position[axis] = values.number(name, offset.value());
        ++axis;
    }
    const bool is_phantom = text_in(root_node.child("Flags")).contains("Phantom");
    if (root.physics == PhysicsShape::none) root.physics = PhysicsShape::prim;
    if (is_phantom) root.physics = PhysicsShape::none;
    const Pose frame = root.pose;
    object.parts.push_back(std::move(root));
    for (const Node child : group.child("OtherParts").children()) {
        const Node node = unwrapped(child);
        if (node.empty()) continue;
        Part part = read_part(node, values);
        if (!values.fault().empty()) return;
        part.pose.position = frame.position + frame.rotation * DVec3(values.vector(node.child("OffsetPosition")));
        part.pose.rotation = frame.rotation * part.pose.rotation;
        if (is_phantom) part.physics = PhysicsShape::none;
        object.parts.push_back(std::move(part));
    }
}

}  // namespace

DBox box_round(const Pose& pose) {
    const glm::dmat3 axes = glm::mat3_cast(pose.rotation);
    DVec3 reach(0);
    for (int axis = 0; axis < 3; ++axis) reach += glm::abs(axes[axis]) * pose.scale[axis] / 2.0;
    return {.low = pose.position - reach, .high = pose.position + reach};
}

std::expected<Object, std::string> read_object(ByteView xml) {
    pugi::xml_document document;
    const auto top = parse(document, xml);
    if (!top) return std::unexpected(top.error());
    Object object;
    Values values;
    const Node holder = top->name() == std::string_view("CoalescedObject") ? *top : document.root();
    for (const Node group : holder.children("SceneObjectGroup")) {
        add_linkset(object, group, values);
        if (!values.fault().empty()) return std::unexpected(values.fault());
    }
    if (object.parts.empty()) return std::unexpected("it holds no SceneObjectGroup");
    return object;
}

std::expected<Item, std::string> read_item(ByteView xml) {
    pugi::xml_document document;
    const auto top = parse(document, xml);
    if (!top) return std::unexpected(top.error());
    if (top->name() != std::string_view("InventoryItem")) return std::unexpected("it is no InventoryItem");
    return Item{.name = name_in(top->child("Name")),
                .id = id_in(top->child("ID")),
                .type = static_cast<AssetType>(top->child("AssetType").text().as_int(-1)),
                .asset = id_in(top->child("AssetID"))};
}

}  // namespace meshsmith::opensim
