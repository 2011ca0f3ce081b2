#pragma once

#include <deque>
#include <map>

#include <glm/mat4x4.hpp>

#include "import/reader/formats/fbx_records.hpp"
#include "mesh/model/geometry.hpp"

/// The objects of an FBX file, with their properties and the connections between them. Versions 6 and 7 differ mostly
/// in how they spell these, and look alike from here on.
namespace meshsmith::import {

/// The named settings of an object.
class FbxProperties {
public:
    FbxProperties() = default;
    /// `defaults` answers for what `owner` does not set. Both must outlive this.
    explicit FbxProperties(const FbxRecord& owner, const FbxProperties* defaults = nullptr);

    /// A number that is not finite counts as absent.
    [[nodiscard]] std::optional<double> number(std::string_view name, std::size_t component = 0) const;
    [[nodiscard]] std::optional<DVec3> vector(std::string_view name) const;
    [[nodiscard]] std::string_view text(std::string_view name) const;
    /// Those that the object itself sets.
    [[nodiscard]] const std::map<std::string_view, const FbxRecord*>& own() const { return records_; }

private:
    /// A property's record, and the place of its value in that.
    [[nodiscard]] std::pair<const FbxRecord*, std::size_t> find(std::string_view name) const;

    std::map<std::string_view, const FbxRecord*> records_;
    const FbxProperties* defaults_ = nullptr;
};

struct FbxObject;

struct FbxLink {
    const FbxObject* object = nullptr;
    std::string_view property;  ///< The property that the object feeds, if it is connected to one.
};

struct FbxObject {
    const FbxRecord* record = nullptr;
    std::string_view type;  ///< Such as "Model" or "Deformer".
    std::string_view name;
    std::string_view kind;  ///< Such as "Mesh" or "Cluster".
    FbxProperties properties;
    std::vector<FbxLink> sources;  ///< What is connected to it, in the file's order.

    /// Its sources of one type, and of one kind if that is given, that feed no property.
    [[nodiscard]] std::vector<const FbxObject*> children(std::string_view of_type, std::string_view of_kind = "") const;
};

/// It points into the file's records, which must outlive it.
class FbxObjects {
public:
    explicit FbxObjects(const FbxRecord& file);
    FbxObjects(const FbxObjects&) = delete;
    FbxObjects& operator=(const FbxObjects&) = delete;

    /// The scene, whose children are the topmost models. It is the first of `all`.
    [[nodiscard]] const FbxObject& root() const { return objects_.front(); }
    [[nodiscard]] const std::deque<FbxObject>& all() const { return objects_; }

private:
    std::map<std::string_view, FbxProperties> defaults_;  ///< By type.
    std::deque<FbxObject> objects_;
};

/// A record of 16 numbers, by columns. Nothing if it is not one.
[[nodiscard]] std::optional<glm::dmat4> fbx_matrix(const FbxRecord& record);

}  // namespace meshsmith::import
