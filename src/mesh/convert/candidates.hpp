#pragma once

#include "mesh/convert/levels.hpp"
#include "mesh/impostor/cards.hpp"
#include "mesh/impostor/shell.hpp"
#include "mesh/render/comparison.hpp"

/// All that could stand for one mesh in its levels. Making and drawing them all would be slow, so each starts as a
/// guess at its bytes and its look, and is made and then drawn only if those guesses get it chosen.
namespace meshsmith {

struct SimplifiedSeries {
    std::shared_ptr<lod::Source> source;
    std::vector<lod::Simplified> steps;
    bool has_seams = false;  ///< The steps keep seams with other parts closed, which no other method can.
};

/// The model must outlive the result.
[[nodiscard]] SimplifiedSeries simplify_series(const Model& model, std::span<const Vec3> seams);

/// One way to fill one level.
struct LevelOffer {
    Index candidate = 0;
    double bytes = 0;
    double charged_bytes = 0;  ///< The bytes beyond each prim's free allowance.
    double changed = 0;        ///< The share of its pixels that differ from the source's.
    double blur = 0;           ///< About how many pixels wide the details are that it has lost.
    bool is_baked = false;
    bool is_source = false;
    bool is_made = false;   ///< Otherwise its bytes are a guess.
    bool is_known = false;  ///< Otherwise its look is a guess.
};

class LevelCandidates {
public:
    struct Settings {
        bool is_major = true;  ///< It is enough of the whole model to be worth surveying, and drawing from many sides.
        bool may_bake = true;
    };

    /// All but the settings must outlive the candidates.
    LevelCandidates(const Model& model, const AuthoredLevels& authored, const SimplifiedSeries& series,
                    std::span<const render::Paint> paints, Settings settings);

    /// Adds what only a budget can call for: reduced high levels, and levels that may open a seam.
    void offer_last_resorts();

    [[nodiscard]] std::vector<LevelOffer> offers(std::size_t level) const;

    /// Makes a candidate, unless it has been made, after which its bytes are known.
    void make(Index number);

    /// Draws a candidate that has been made, after which its look in that level is known.
    void draw(Index number, std::size_t level);

    /// Encodes one candidate for each level. They must all be known.
    [[nodiscard]] MeshLevels assemble(PerLevel<Index> chosen);

private:
    enum class Method { authored, reduced, simplified, fitted, coarsened, cards, shell };

    struct Candidate {
        Method method{};
        LevelSet levels;       ///< The levels that it may fill.
        std::size_t size = 0;  ///< Its level in the file, its step in the series, or its count of cards or triangles.
        double guessed_bytes = 0;
        double coarseness = 0;  ///< About how wide the details are that it loses, in the model's radii.

        bool is_made = false;
        Surfaces surfaces;
        std::vector<PrimLevel> prims;  ///< A candidate that has been made and has none is unusable.
        PixelSize atlas;
        std::optional<impostor::Maps> maps;
        PerLevel<std::optional<double>> changed;

        [[nodiscard]] bool is_baked() const { return method == Method::cards || method == Method::shell; }
        [[nodiscard]] double bytes() const;
    };

    void offer_surfaces(LevelSet levels);
    void offer_coarsened(LevelSet levels);
    void offer_impostors(LevelSet levels);
    [[nodiscard]] double guess_bytes(const Candidate& candidate) const;
    [[nodiscard]] double guess_changed(const Candidate& candidate, double bytes, std::size_t level) const;
    [[nodiscard]] Surfaces surfaces_for(const Candidate& candidate);
    [[nodiscard]] SurfaceRefs surfaces_of(const Candidate& candidate) const;
    [[nodiscard]] std::vector<PrimLevel> encode(const Candidate& candidate, const FaceLayout& layout) const;
    const render::Survey& survey();

    const Model& model_;
    const AuthoredLevels& authored_;
    const SimplifiedSeries& series_;
    render::Scene source_;
    Vec3 extent_;
    Settings settings_;
    FaceLayout layout_;  ///< It has a baked face if any level may be baked, since even an empty face takes bytes.
    std::vector<Candidate> candidates_;

    // Each of these is made when it is first needed.
    PerLevel<std::optional<render::Comparison>> comparisons_;
    std::unique_ptr<render::Survey> survey_;
    std::optional<impostor::CardCloud> cards_;
    std::optional<impostor::Shell> shell_;
};

}  // namespace meshsmith
