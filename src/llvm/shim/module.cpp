// Accessors and constructors for a module's symbols.
