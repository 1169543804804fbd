//! Turns a scene into the words that the shaders read.

pub mod added_mass;
pub mod atlas;
pub mod departed;
pub mod effectors;
pub mod exceptions;
pub mod features;
pub mod geometry;
pub mod joints;
pub mod media;
pub mod multibody;
pub mod params;
pub mod particles;
pub mod rest;
pub mod slot_map;
pub mod stage;
pub mod tables;
pub mod topology;
pub mod tracks;
