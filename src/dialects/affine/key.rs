//! The names of the affine dialect's attributes.

crate::keys! {
    CONDITION "condition",
    DISJOINT "disjoint",
    LOWER_BOUND_MAP "lowerBoundMap",
    LOWER_BOUNDS_GROUPS "lowerBoundsGroups",
    LOWER_BOUNDS_MAP "lowerBoundsMap",
    MAP "map",
    REDUCTIONS "reductions",
    STATIC_BASIS "static_basis",
    STEP "step",
    STEPS "steps",
    UPPER_BOUND_MAP "upperBoundMap",
    UPPER_BOUNDS_GROUPS "upperBoundsGroups",
    UPPER_BOUNDS_MAP "upperBoundsMap",
}
