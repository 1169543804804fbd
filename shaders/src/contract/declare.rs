//! The macros that write a declaration in both languages.

use glam::Vec3;

/// A value that is a run of 32-bit words, with no padding.
pub trait Words: bytemuck::Pod {
    const WORDS: u32 = size_of::<Self>() as u32 / 4;
    /// The quads that it takes.
    const QUADS: u32 = Self::WORDS.div_ceil(4);

    fn words(&self) -> &[u32] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    /// It must fill whole quads.
    fn quads(&self) -> &[[u32; 4]] {
        self.words().as_chunks().0
    }

    fn wgsl_type() -> &'static str;

    /// A WGSL expression for the value, from the next expressions of `u32`.
    fn from_words(words: &mut dyn Iterator<Item = String>) -> String;

    /// The converse: an expression of `u32` for each word of `value`.
    fn to_words(value: &str) -> Vec<String>;
}

macro_rules! scalars {
    ($($type:ident),*) => {$(
        impl Words for $type {
            fn wgsl_type() -> &'static str {
                stringify!($type)
            }

            fn from_words(words: &mut dyn Iterator<Item = String>) -> String {
                format!("bitcast<{}>({})", Self::wgsl_type(), words.next().unwrap_or_default())
            }

            fn to_words(value: &str) -> Vec<String> {
                vec![format!("bitcast<u32>({value})")]
            }
        }
    )*};
}

macro_rules! vectors {
    ($($type:ty: $name:literal of $part:ident),*) => {$(
        impl Words for $type {
            fn wgsl_type() -> &'static str {
                $name
            }

            fn from_words(words: &mut dyn Iterator<Item = String>) -> String {
                format!("{}({})", $name, Vec::from_iter((0..Self::WORDS).map(|_| $part::from_words(words))).join(", "))
            }

            fn to_words(value: &str) -> Vec<String> {
                (0..Self::WORDS).flat_map(|index| $part::to_words(&format!("{value}[{index}]"))).collect()
            }
        }
    )*};
}

scalars!(u32, i32, f32);
vectors!([u32; 2]: "vec2u" of u32, [u32; 4]: "vec4u" of u32, [f32; 2]: "vec2f" of f32, Vec3: "vec3f" of f32, [f32; 4]: "vec4f" of f32);

/// `BodyParameters` becomes `body_parameters`.
pub fn snake_case(name: &str) -> String {
    let parted = name.chars().flat_map(|letter| letter.is_uppercase().then_some('_').into_iter().chain([letter]));
    String::from_iter(parted.skip(1)).to_lowercase()
}

/// Where the shaders read a struct from.
#[derive(Clone, Copy)]
pub enum Source {
    /// A quad of the parameter arena.
    Parameters,
    /// A quad of the topology.
    Topology,
    /// A quad of the table of trees, which an unrolled kernel knows when it is compiled.
    Trees,
    Atlas,
    /// A word of a job's upload.
    Job,
}

/// For `Thing`: `load_thing`, and its size as `THING_QUADS`, or in a job `THING_WORDS`. A parameter also has `store_thing`,
/// and `unpack_thing` and `pack_thing` between it and an array of quads. Compilers drop the loads of unused fields.
pub fn accessors<T: Words>(source: Source) -> String {
    let (name, count) = (T::wgsl_type(), T::QUADS);
    let (own, quads) = (snake_case(name), format!("array<vec4u, {count}>"));
    let upper = own.to_uppercase();
    let load = match source {
        Source::Parameters => "common::arena::load_table_bits",
        Source::Topology => "common::tables::topology_quad",
        Source::Trees => "trees::model::known_quad",
        Source::Atlas => "common::bindings::atlas_quad",
        Source::Job => {
            let value = T::from_words(&mut (0..T::WORDS).map(|word| format!("package::jobs::job::word(at + {word}u)")));
            return format!(
                "const {upper}_WORDS = {}u; fn load_{own}(at: u32) -> {name} {{ return {value}; }}\n",
                T::WORDS
            );
        }
    };
    // What does not fill whole quads is only ever a field of another struct.
    if !T::WORDS.is_multiple_of(4) {
        return String::new();
    }
    let unpacked = T::from_words(&mut (0..T::WORDS).map(|word| format!("quad_{}[{}]", word / 4, word % 4)));
    let loads = String::from_iter((0..count).map(|quad| format!("let quad_{quad} = package::{load}(at + {quad}u);")));
    let mut text =
        format!("const {upper}_QUADS = {count}u; fn load_{own}(at: u32) -> {name} {{ {loads} return {unpacked}; }}\n");
    if let Source::Parameters = source {
        let parts = String::from_iter((0..count).map(|quad| format!("let quad_{quad} = quads[{quad}];")));
        let packed =
            Vec::from_iter(T::to_words("own").chunks(4).map(|quad| format!("vec4u({})", quad.join(", ")))).join(", ");
        let store = |quad| format!("package::common::arena::store_table_bits(at + {quad}u, quads[{quad}]);");
        let stores = String::from_iter((0..count).map(store));
        text += &format!(
            "fn unpack_{own}(quads: {quads}) -> {name} {{ {parts} return {unpacked}; }}
            fn pack_{own}(own: {name}) -> {quads} {{ return {quads}({packed}); }}
            fn store_{own}(at: u32, own: {name}) {{ let quads = pack_{own}(own); {stores} }}\n"
        );
    }
    text
}

/// In WGSL, each struct also has its [`accessors`], which read the parameter arena unless it names another [`Source`]. Each
/// field `part` of `Thing` has the number of its first word, `THING_PART`.
macro_rules! structs {
    ($($(#[$doc:meta])* pub struct $name:ident in $module:literal $(from $source:ident)? {
        $($(#[$field_doc:meta])* $field:ident: $type:ty,)*
    })*) => {
        use super::Words;

        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            pub struct $name {
                $($(#[$field_doc])* pub $field: $type,)*
            }

            impl Words for $name {
                fn wgsl_type() -> &'static str {
                    stringify!($name)
                }

                fn from_words(words: &mut dyn Iterator<Item = String>) -> String {
                    format!("{}({})", Self::wgsl_type(), [$(<$type>::from_words(words)),*].join(", "))
                }

                fn to_words(value: &str) -> Vec<String> {
                    [$(<$type>::to_words(&format!("{value}.{}", stringify!($field)))),*].concat()
                }
            }
        )*

        pub(super) fn wgsl_for(module: &str) -> String {
            let mut text = String::new();
            $(if module == $module {
                let name = stringify!($name);
                let fields = [$((stringify!($field), <$type>::wgsl_type(), std::mem::offset_of!($name, $field) / 4)),*];
                let members = fields.map(|(field, kind, _)| format!("{field}: {kind}"));
                text += &format!("struct {name} {{ {} }}\n", members.join(", "));
                for (field, _, word) in fields {
                    let constant = format!("{}_{field}", super::declare::snake_case(name)).to_uppercase();
                    text += &format!("const {constant} = {word}u;\n");
                }
                let sources = [$(super::declare::Source::$source,)? super::declare::Source::Parameters];
                text += &super::declare::accessors::<$name>(sources[0]);
            })*
            // The composer does not follow a module's path to itself.
            text.replace(&format!("package::{module}::"), "")
        }
    };
}

/// Each group is a Rust module. Its constants are `u32` or `f32`.
macro_rules! constants {
    ($($(#[$doc:meta])* pub mod $group:ident in $module:literal {
        $($(#[$own_doc:meta])* $name:ident: $type:ident = $value:expr;)*
    })*) => {
        $(
            $(#[$doc])*
            pub mod $group {
                $($(#[$own_doc])* pub const $name: $type = $value;)*
            }
        )*

        pub(super) fn wgsl_for(module: &str) -> String {
            let mut text = String::new();
            $(if module == $module {
                $(text += &format!("const {} = {:?}{};\n", stringify!($name), $group::$name, &stringify!($type)[..1]);)*
            })*
            text
        }
    };
}
