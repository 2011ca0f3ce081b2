#include "mesh/materials/plan.hpp"

#include <bit>
#include <map>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/slmaterial/legacy.hpp"
#include "mesh/materials/coverage.hpp"
#include "mesh/materials/losses.hpp"
#include "mesh/materials/specular.hpp"

namespace meshsmith::materials {
namespace {

constexpr std::uint32_t least_side = 32;  // The least that has the five wavelet levels a viewer needs.

std::uint32_t nearest_power_of_two(std::uint32_t side) {
    const std::uint32_t below = std::bit_floor(side);
    return side * 5 > below * 7 ? 2 * below : below;
}

/// How many texels each way stand for one of pixel art's. A viewer always smooths, and blurs an edge over one texel.
std::uint32_t enlargement_for(std::uint32_t longest_side) {
    return longest_side <= 16 ? 16 : longest_side <= 64 ? 8 : longest_side <= 256 ? 4 : 2;
}

/// Moves a map by half a texel, so that a UV on its very edge gets the colour that it would without smoothing.
void keep_off_edges(Map& map, PixelSize size) {
    const Vec2 half = 0.5F / Vec2(size.width, size.height);
    for (int axis = 0; axis < 2; ++axis) {
        const float kept = map.wrap[axis] == Wrap::clamp && map.transform.rotation == 0 ? 1 - 2 * half[axis] : 1;
        map.transform.scale[axis] *= kept;
        map.transform.offset[axis] = map.transform.offset[axis] * kept + half[axis];
    }
}

/// What is common to all of a model's materials.
struct Planning {
    const Model& model;
    const Options& options;
    Findings& warnings;
    Plan plan;
    std::vector<Index> first_equal_images;
    std::map<Index, PixelSize> reduced_images;

    /// Tinted copies of a material would each give the same warning.
    void warn(Finding warning) const {
        const auto is_same = [&](const Finding& other) {
            return other.message == warning.message && other.where == warning.where;
        };
        if (std::ranges::none_of(warnings, is_same)) report(warnings, std::move(warning));
    }
};

class MaterialPlanner {
public:
    MaterialPlanner(Planning& planning, Index index) : planning_(planning), source_(planning.model.materials[index]) {
        out_ = {.colour = source_.colour,
                .metallic = source_.metallic,
                .roughness = source_.roughness,
                .alpha_mode = source_.alpha_mode,
                .alpha_cutoff = source_.alpha_cutoff,
                .double_sided = source_.double_sided};
        if (out_.alpha_mode == AlphaMode::opaque) out_.colour.a = 1;
        for (std::size_t level = 0; level < level_count; ++level)
            for (const Surface* surface : authored_surfaces(planning.model, level))
                if (surface->material == index && !surface->uvs.empty()) surfaces_.push_back(surface);
    }

    MaterialPlan run() {
        if (planning_.options.skip_textures) skip_maps();
        leave_out_other_uv_sets();
        colour_ = {.main = image_of(Slot::colour), .keeps_alpha = source_.alpha_mode != AlphaMode::opaque};
        packed_ = {.role = Role::packed, .main = image_of(Slot::metal_rough)};
        colour_lead_ = lead_of({Slot::colour});
        packed_lead_ = lead_of({Slot::metal_rough});
        if (source_.alpha_mode == AlphaMode::mask) steady_mask();
        if (!source_.unlit) {
            if (source_.specular_glossiness) convert_specular();
            if (source_.transmission > 0) convert_transmission();
            add_occlusion();
            add_emissive();
            add(Slot::normal, lead_of({Slot::normal}),
                {.role = Role::normal, .main = image_of(Slot::normal), .normal_scale = source_.normal_scale});
            add(Slot::metal_rough, packed_lead_, packed_);
            for (const std::string& extension : source_.other_effects)
                planning_.warn(effect_ignored(source_, extension));
        }
        add(Slot::colour, colour_lead_, colour_);

        MaterialPlan plan = with_fallback();
        if (source_.unlit) make_unlit(plan.material);
        return plan;
    }

private:
    void warn(Code code, std::string message, std::string_view remedy) const {
        planning_.warn(
            {.code = code, .message = std::move(message), .where = place_of(source_), .remedy = std::string(remedy)});
    }

    [[nodiscard]] Index image_of(Slot slot) const {
        return source_.map(slot) ? planning_.first_equal_images[source_.map(slot)->image] : no_index;
    }

    /// The first of these slots that has a map. A texture made from several is placed as that one is.
    [[nodiscard]] std::optional<Slot> lead_of(std::initializer_list<Slot> slots) const {
        for (const Slot slot : slots)
            if (source_.map(slot)) return slot;
        return std::nullopt;
    }

    void skip_maps() {
        if (source_.map(Slot::transmission)) source_.transmission = 0;
        for (const Slot slot : all_slots)
            if (source_.map(slot)) drop_map(slot);
    }

    void leave_out(Slot slot, Code code, std::string_view why, std::string_view remedy) {
        warn(code, concat("The ", name_of(slot), " map ", why, ", so a viewer draws the material without it."), remedy);
        drop_map(slot);
    }

    /// Factors that are meant to be multiplied by a map would overstate the effect without it.
    void drop_map(Slot slot) {
        source_.map(slot).reset();
        if (slot == Slot::emissive) source_.emissive = Vec3(0);
        if (slot == Slot::metal_rough) out_.metallic = 0;
        if (slot == Slot::specular)
            source_.specular_glossiness = {.specular = Vec3(dielectric_specular), .glossiness = 0.5F};
    }

    void leave_out_other_uv_sets() {
        const Index uv_set = uv_set_of(source_);
        for (const Slot slot : all_slots)
            if (source_.map(slot) && source_.map(slot)->uv_set != uv_set)
                leave_out(
                    slot, Code::mixed_uv_sets,
                    concat("uses UV set ", source_.map(slot)->uv_set, ", and a viewer has only one, here set ", uv_set),
                    "Bake the material's maps to one UV set.");
    }

    /// Two maps can share a texture only if they lie alike on the surface. If not, the second goes.
    void require_same_place(std::optional<Slot> lead, Slot slot) {
        if (!lead || !source_.map(slot)) return;
        const Map& first = *source_.map(*lead);
        const Map& second = *source_.map(slot);
        if (first.transform == second.transform &&
            (first.wrap == second.wrap || effective_wrap(first, surfaces_) == effective_wrap(second, surfaces_)))
            return;
        leave_out(
            slot, Code::map_left_out,
            concat("must share a texture with the ", name_of(*lead), " map, but has another transform or wrapping"),
            "Give the two maps one transform and one sampler.");
    }

    void convert_specular() {
        require_same_place(colour_lead_, Slot::specular);
        const auto [specular, glossiness] = *source_.specular_glossiness;
        const bool varies =
            source_.map(Slot::specular) || (source_.map(Slot::colour) && largest(specular) > dielectric_specular);
        if (!varies) {
            const Metallic solved = metallic_from_specular(source_.colour, specular);
            out_.colour = Vec4(solved.colour, out_.colour.a);
            out_.metallic = solved.metallic;
            out_.roughness = 1 - glossiness;
            return;
        }
        out_.colour = Vec4(Vec3(1), out_.colour.a);
        out_.metallic = out_.roughness = 1;
        colour_lead_ = packed_lead_ = lead_of({Slot::colour, Slot::specular});
        for (Recipe* recipe : {&colour_, &packed_}) {
            recipe->from_specular = true;
            recipe->main = no_index;
            recipe->diffuse = image_of(Slot::colour);
            recipe->specular = image_of(Slot::specular);
            recipe->diffuse_factor = source_.colour;
            recipe->specular_factor = specular;
        }
        packed_.glossiness = glossiness;
    }

    /// Makes alpha 0 or 1, as the cutoff would.
    void bake_mask() {
        const float cutoff = source_.alpha_cutoff / std::max(source_.colour.a, 1e-6F);
        if (source_.map(Slot::colour)) colour_.alpha_cutoff = cutoff;
        colour_.keeps_alpha = cutoff > 0;
        out_.colour.a = cutoff <= 1 ? 1 : 0;
        out_.alpha_cutoff = 0.5F;
    }

    /// Compression moves alpha by a few levels, which near either end would punch holes in a mask.
    void steady_mask() {
        const float cutoff = source_.alpha_cutoff / std::max(source_.colour.a, 1e-6F);
        const bool near_an_end = cutoff > 0 && (cutoff < 0.1F || cutoff > 0.9F);
        if (source_.alpha_cutoff > 1 || (near_an_end && source_.map(Slot::colour))) bake_mask();
    }

    void convert_transmission() {
        // Metal lets nothing through. Where a map decides what is metal, the glass is assumed not to be.
        const float transmission = source_.transmission * (packed_lead_ ? 1 : 1 - out_.metallic);
        if (transmission <= 0) return;
        require_same_place(colour_lead_, Slot::transmission);
        if (source_.alpha_mode == AlphaMode::mask) bake_mask();
        out_.alpha_mode = AlphaMode::blend;
        if (!source_.map(Slot::transmission)) {
            out_.colour.a *= alpha_for_transmission(transmission);
            return;
        }
        colour_.transmission = image_of(Slot::transmission);
        colour_.transmission_factor = transmission;
        colour_.ignores_own_alpha = !colour_.keeps_alpha;
        colour_.keeps_alpha = true;
        if (!colour_lead_) colour_lead_ = Slot::transmission;
    }

    void add_occlusion() {
        require_same_place(packed_lead_, Slot::occlusion);
        if (!source_.map(Slot::occlusion)) return;
        packed_.occlusion = image_of(Slot::occlusion);
        packed_.occlusion_strength = source_.occlusion_strength;
        if (!packed_lead_) packed_lead_ = Slot::occlusion;
    }

    /// A factor stops at 1. The rest of the strength goes into the map, which may have room for it.
    void add_emissive() {
        out_.emissive = source_.map(Slot::emissive) ? glm::min(source_.emissive, 1.0F)
                                                    : source_.emissive / std::max(largest(source_.emissive), 1.0F);
        add(Slot::emissive, lead_of({Slot::emissive}),
            {.main = image_of(Slot::emissive), .gain = glm::max(source_.emissive, 1.0F)});
        if (!source_.map(Slot::emissive) && largest(source_.emissive) > 1.02F) planning_.warn(too_bright(source_));
    }

    void choose_size(Recipe& recipe) const {
        const std::uint32_t most = planning_.options.max_texture_size;
        glm::uvec2 wanted(1);
        for (const Index image : recipe.images())
            if (image != no_index)
                wanted = glm::max(wanted, glm::uvec2(planning_.model.images[image].size.width,
                                                     planning_.model.images[image].size.height));
        // The texels of a larger image are too small to be seen as blocks.
        recipe.blocky &= wanted.x * wanted.y <= 512 * 512;
        recipe.lossless = recipe.blocky || wanted.x * wanted.y <= 64 * 64;
        glm::uvec2 size;
        for (int axis = 0; axis < 2; ++axis) {
            const std::uint32_t repeats = recipe.doubled[axis] ? 2 : 1;
            const std::uint32_t side = recipe.blocky ? std::bit_ceil(wanted[axis] * enlargement_for(largest(wanted)))
                                                     : nearest_power_of_two(wanted[axis]);
            size[axis] = std::clamp(side, least_side / repeats, most / repeats);
        }
        recipe.size = {.width = size.x, .height = size.y};
        for (const Index image : recipe.images()) {
            const PixelSize original = image == no_index ? PixelSize{} : planning_.model.images[image].size;
            if (nearest_power_of_two(original.width) > size.x || nearest_power_of_two(original.height) > size.y)
                planning_.reduced_images[image] = recipe.size;
        }
    }

    /// Gives the viewer's material a map, placed as the source's `lead` is.
    void add(Slot slot, std::optional<Slot> lead, Recipe recipe) {
        if (!lead) return;
        Map placed = *source_.map(*lead);
        const std::array wrap = effective_wrap(placed, surfaces_);
        if (std::ranges::contains(wrap, Wrap::clamp))
            warn(Code::clamp_ignored,
                 concat("The ", name_of(*lead),
                        " map is clamped and its UVs leave the unit square. A viewer repeats it there instead."),
                 "Keep the UVs between 0 and 1, or extend the image's edges.");

        // A mirrored repeat is an ordinary one of twice the length. A turned map can only be halved both ways.
        recipe.doubled = {wrap[0] == Wrap::mirror, wrap[1] == Wrap::mirror};
        if (placed.transform.rotation != 0) recipe.doubled.fill(recipe.doubled[0] || recipe.doubled[1]);
        const Vec2 shrink(recipe.doubled[0] ? 0.5F : 1, recipe.doubled[1] ? 0.5F : 1);
        recipe.wrap = placed.wrap;
        recipe.blocky = placed.blocky;
        choose_size(recipe);
        if (placed.blocky) {
            if (lies_on_edge(placed, recipe.size, surfaces_)) keep_off_edges(placed, recipe.size);
        } else if (*lead == Slot::colour && placed.wrap != wrap && lies_on_edge(placed, recipe.size, surfaces_)) {
            warn(Code::clamp_ignored,
                 "Some triangles lie on the very edge of the base colour map, where a viewer blends in the opposite "
                 "edge.",
                 "Move their UVs to the middle of a texel.");
        }

        std::vector<Recipe>& recipes = planning_.plan.recipes;
        const auto number = static_cast<Index>(std::ranges::find(recipes, recipe) - recipes.begin());
        if (number == recipes.size()) recipes.push_back(recipe);
        out_.map(slot) = {.image = number,
                          .transform = {.offset = placed.transform.offset * shrink,
                                        .scale = placed.transform.scale * shrink,
                                        .rotation = placed.transform.rotation}};
    }

    [[nodiscard]] MaterialPlan with_fallback() const {
        MaterialPlan plan{.material = out_, .fallback = {.tint = out_.colour, .fullbright = source_.unlit}};
        if (out_.alpha_mode == AlphaMode::mask) plan.fallback.tint.a = out_.colour.a >= out_.alpha_cutoff ? 1 : 0;
        for (int k = 0; k < 3; ++k) plan.fallback.tint[k] = srgb_from_linear(out_.colour[k]);
        if (const std::optional<Map>& map = out_.map(Slot::colour)) {
            plan.fallback_recipe = map->image;
            if (!slmaterial::set_legacy_transform(plan.fallback, map->transform))
                warn(Code::fallback_inexact,
                     "The base colour map is both turned and unevenly scaled. Viewers without PBR will place it a "
                     "little differently.",
                     "Scale it evenly, or apply the transform to the UVs.");
        }
        return plan;
    }

    /// Makes a material unlit, by turning its colour into emitted light. A black metal reflects nothing on top of that.
    static void make_unlit(Material& material) {
        material.emissive = material.colour;
        material.map(Slot::emissive) = material.map(Slot::colour);
        material.colour = Vec4(Vec3(0), material.colour.a);
        material.metallic = material.roughness = 1;
        if (material.alpha_mode == AlphaMode::opaque) material.map(Slot::colour).reset();
    }

    Planning& planning_;
    Material source_;  ///< Without the maps that have been left out so far.
    Material out_;
    SurfaceRefs surfaces_;  ///< The material's surfaces that have UVs.
    Recipe colour_;
    Recipe packed_;
    std::optional<Slot> colour_lead_;
    std::optional<Slot> packed_lead_;
};

bool are_equal(const Image& one, const Image& other) {
    if (!one.baked || !other.baked) return one.baked == other.baked && std::ranges::equal(one.file, other.file);
    return one.baked->size == other.baked->size && one.baked->texels == other.baked->texels;
}

/// For each image, the first that has the same bytes. Exporters often embed one file several times.
std::vector<Index> first_equal_images(const std::vector<Image>& images) {
    std::vector<Index> firsts;
    firsts.reserve(images.size());
    for (const Image& image : images)
        firsts.push_back(static_cast<Index>(
            std::ranges::find_if(images, [&](const Image& other) { return are_equal(other, image); }) -
            images.begin()));
    return firsts;
}

}  // namespace

Plan plan_materials(const Model& model, const Options& options, Findings& warnings) {
    Planning planning{.model = model,
                      .options = options,
                      .warnings = warnings,
                      .first_equal_images = first_equal_images(model.images)};
    for (Index index = 0; index < model.materials.size(); ++index)
        planning.plan.materials.push_back(MaterialPlanner(planning, index).run());
    for (const auto& [index, size] : planning.reduced_images) {
        const Image& image = model.images[index];
        if (image.baked) continue;  // The creator has no such image.
        report(warnings, {.code = Code::texture_reduced,
                          .message = concat("The image is ", image.size.width, " x ", image.size.height,
                                            ", and a viewer gets it at ", size.width, " x ", size.height, "."),
                          .where = image.where,
                          .found = figure(std::max(image.size.width, image.size.height)),
                          .limit = figure(options.max_texture_size)});
    }
    return std::move(planning.plan);
}

}  // namespace meshsmith::materials
