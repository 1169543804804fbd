//! Colliders, bodies and assemblies from 3D models.

mod models {
    mod collada;
    mod files;
    mod fitting;
    mod scenes;
    mod solids;
}
