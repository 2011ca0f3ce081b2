#pragma once

#include "import/reader/archive/assets.hpp"
#include "import/reader/archive/losses.hpp"
#include "mesh/convert/assemble_faces.hpp"

namespace meshsmith::archive {

struct Look {
    FaceLook face;
    std::string normal_map;    ///< The id of a legacy material's texture.
    std::vector<Loss> losses;  ///< They count only if the prim has this face.
};

using PartLooks = std::array<Look, slprim::most_faces>;

/// Works out the texture and material of each of a prim's faces. An overridden material is added to `materials`, as an
/// asset of its own.
class LookReader {
public:
    explicit LookReader(Assets& materials);

    [[nodiscard]] PartLooks looks_of(const opensim::Part& part);

    void add_texture_ids(const Look& look, std::set<std::string>& ids);

private:
    void add_legacy_material(Look& look, const std::string& id);
    void add_override(Look& look, const std::string& notation);

    Assets& materials_;
    std::map<std::string, std::string> overridden_;  ///< By a material's id and its override. Empty if that failed.
    std::set<std::string> searched_materials_;
};

}  // namespace meshsmith::archive
