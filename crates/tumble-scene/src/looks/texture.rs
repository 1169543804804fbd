use crate::SceneError;
use crate::validate::{Problem, label, require};
use image::imageops::{FilterType, resize};
use image::{DynamicImage, ImageFormat, RgbImage, RgbaImage};
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

/// It is drawn with no more pixels than this along a side.
const LONGEST_SIDE: u32 = 1024;

struct Image {
    /// As its file has it.
    encoded: Vec<u8>,
    pixels: RgbaImage,
    is_opaque: bool,
}

impl Image {
    fn new(encoded: Vec<u8>, image: DynamicImage) -> Arc<Self> {
        let pixels = image.into_rgba8();
        Arc::new(Self { encoded, is_opaque: pixels.pixels().all(|own| own[3] == u8::MAX), pixels })
    }

    fn encode(image: DynamicImage) -> Option<Arc<Self>> {
        let mut encoded = Cursor::new(Vec::new());
        image.write_to(&mut encoded, ImageFormat::Png).ok().map(|()| Self::new(encoded.into_inner(), image))
    }
}

/// A named image for [materials](crate::Material), in sRGB and with its opacity. Clones share its pixels.
///
/// ```
/// let stripes = tumble_scene::Texture::from_pixels("stripes", [2, 1], &[[255, 0, 0], [255; 3]])?;
/// assert_eq!(stripes.size(), [2, 1]);
/// # Ok::<(), tumble_scene::SceneError>(())
/// ```
#[derive(Clone)]
pub struct Texture {
    /// Unique among the scene's textures.
    pub name: String,
    /// Whether it wraps a shape from its middle, as a cube would. It is then one square for all sides, or six below each
    /// other: +X, -X, +Y, -Y, +Z and -Z, as in OpenGL.
    pub cube: bool,
    image: Arc<Image>,
}

impl Texture {
    /// Reads a PNG or JPEG file.
    pub fn load(name: impl Into<String>, path: impl AsRef<Path>) -> Result<Self, SceneError> {
        let path = path.as_ref();
        let bytes = crate::text::read_file(path).map_err(|cause| SceneError::Io { path: path.into(), cause })?;
        Self::from_encoded(name, bytes)
            .map_err(|cause| SceneError::Model { path: Some(path.into()), message: cause.to_string() })
    }

    /// From the bytes of a PNG or JPEG file.
    pub fn from_encoded(name: impl Into<String>, encoded: Vec<u8>) -> Result<Self, SceneError> {
        let name = name.into();
        Self::decoded(&name, encoded).map_err(|problem| problem.of(label("texture", Some(&name), 0)))
    }

    pub(crate) fn decoded(name: &str, encoded: Vec<u8>) -> Result<Self, Problem> {
        let unreadable =
            |cause: image::ImageError| Problem::new("data", format_args!("no PNG or JPEG image"), &cause.to_string());
        let image = image::load_from_memory(&encoded).map_err(unreadable)?;
        Ok(Self { name: name.into(), cube: false, image: Image::new(encoded, image) })
    }

    /// From a width and a height, and opaque pixels row by row from the top left.
    pub fn from_pixels(name: impl Into<String>, size: [u32; 2], pixels: &[[u8; 3]]) -> Result<Self, SceneError> {
        let name = name.into();
        let fits = !pixels.is_empty() && pixels.len() as u64 == u64::from(size[0]) * u64::from(size[1]);
        let image = RgbImage::from_raw(size[0], size[1], pixels.as_flattened().into()).filter(|_| fits);
        let problem = Problem::new("size", size, &format!("it has {} pixels", pixels.len()));
        let image = image.and_then(|own| Image::encode(own.into()));
        let image = image.ok_or_else(|| problem.of(label("texture", Some(&name), 0)))?;
        Ok(Self { name, cube: false, image })
    }

    /// With the opacity of a mask, or if that has none, with its brightness as the opacity.
    #[cfg(feature = "models")]
    pub(crate) fn masked(self, mask: &Self) -> Self {
        let [width, height] = [0, 1].map(|axis| self.size()[axis].max(mask.size()[axis]).min(LONGEST_SIDE));
        let [mut pixels, shares] =
            [&self, mask].map(|own| resize(&own.image.pixels, width, height, FilterType::Nearest));
        let channel = if mask.is_opaque() { 0 } else { 3 };
        pixels.pixels_mut().zip(shares.pixels()).for_each(|(own, share)| own[3] = share[channel]);
        Self { image: Image::encode(pixels.into()).unwrap_or(self.image), ..self }
    }

    setters! {
        /// Sets whether it is a cube's.
        cube: bool,
    }

    /// Its width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.image.pixels.dimensions().into()
    }

    /// Whether all its pixels are wholly opaque.
    pub fn is_opaque(&self) -> bool {
        self.image.is_opaque
    }

    /// The red, green, blue and opacity of its pixels, row by row from the top left.
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.image.pixels.as_chunks().0
    }

    pub(crate) fn encoded(&self) -> &[u8] {
        &self.image.encoded
    }

    pub(crate) fn check(&self) -> Result<(), Problem> {
        let [width, height] = self.size();
        let reason = format!("its image is {width} x {height}, and must be one square, or six below each other");
        require(!self.cube || height == width || height == 6 * width, "cube", true, &reason)
    }

    /// The address of the image that it shares with its clones.
    #[doc(hidden)]
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.image).addr() + usize::from(self.cube)
    }

    /// The side of its largest level, which is a power of two; and the squares of each level in turn, down to one pixel.
    #[doc(hidden)]
    pub fn levels(&self) -> (u32, Vec<Vec<RgbaImage>>) {
        let ([width, height], whole) = (self.size(), &self.image.pixels);
        let faces = if self.cube { height / width } else { 1 };
        // A few pixels, as of a chequer, are meant as squares with sharp edges.
        let side = width.max(height / faces).next_power_of_two().clamp(64, LONGEST_SIDE);
        let filter = if width.max(height / faces) < 64 { FilterType::Nearest } else { FilterType::Triangle };
        let face = |face| image::imageops::crop_imm(whole, 0, face * height / faces, width, height / faces).to_image();
        let fitted =
            |own: RgbaImage| if own.dimensions() == (side, side) { own } else { resize(&own, side, side, filter) };
        let halved = |own: &RgbaImage| image::imageops::thumbnail(own, own.width() / 2, own.height() / 2);
        let next = |level: &Vec<RgbaImage>| (level[0].width() > 1).then(|| level.iter().map(halved).collect());
        (side, std::iter::successors(Some((0..faces).map(face).map(fitted).collect()), next).collect())
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.cube) == (&other.name, other.cube)
            && (Arc::ptr_eq(&self.image, &other.image) || self.encoded() == other.encoded())
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Texture").field("name", &self.name).field("size", &self.size()).finish_non_exhaustive()
    }
}
