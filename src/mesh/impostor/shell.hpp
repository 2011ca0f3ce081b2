#pragma once

#include "mesh/impostor/impostor.hpp"

namespace meshsmith::impostor {

/// A closed skin over all that is seen of a model, however many pieces it has.
class Shell {
public:
    /// The survey must outlive the shell.
    explicit Shell(const render::Survey& survey);

    /// The skin with about this many triangles, fitted to the model's outline.
    [[nodiscard]] Impostor simplified(std::size_t triangles) const;

private:
    const render::Survey& survey_;
    Surface skin_;
};

}  // namespace meshsmith::impostor
