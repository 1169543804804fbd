//! URDF and FhSim files as scenes, and what all XML formats share. No GPU.

mod xml_formats {
    mod encodings;
    mod fhsim;
    mod folder;
    mod options;
    mod saved;
    mod urdf_dialects;
    mod urdf_joints;
    mod urdf_links;
}
