//! PNG files. Their values are taken as they are, with no change of colour space.

use crate::{Result, error, failure};

/// Pixels from the top left, in rows.
pub struct Picture {
    pub width: u32,
    pub height: u32,
    /// Red, green, blue and alpha, from 0 to `highest`.
    pub pixels: Vec<[u16; 4]>,
    pub highest: u16,
}

impl Picture {
    pub fn read(bytes: &[u8]) -> Result<Picture> {
        let unreadable =
            |problem: png::DecodingError| failure(format!("it is not a PNG file that can be read: {problem}"));
        let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().map_err(unreadable)?;
        if u64::from(reader.info().width) * u64::from(reader.info().height) > 1 << 26 {
            return error("it has more than 2^26 pixels");
        }
        let mut data = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let frame = reader.next_frame(&mut data).map_err(unreadable)?;
        let (size, highest) = if frame.bit_depth == png::BitDepth::Sixteen { (2, u16::MAX) } else { (1, 255) };
        let pixel = |stored: &[u8]| {
            let channel = |index: usize| {
                stored[index * size..][..size].iter().fold(0, |value, &byte| value << 8 | u16::from(byte))
            };
            match frame.color_type.samples() {
                1 => [channel(0), channel(0), channel(0), highest],
                2 => [0, 0, 0, 1].map(channel),
                3 => [channel(0), channel(1), channel(2), highest],
                _ => [0, 1, 2, 3].map(channel),
            }
        };
        let pixels = data[..frame.buffer_size()].chunks(size * frame.color_type.samples()).map(pixel).collect();
        Ok(Picture { width: frame.width, height: frame.height, pixels, highest })
    }

    /// With eight bits a channel.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let data: Vec<u8> = self
            .pixels
            .as_flattened()
            .iter()
            .map(|&value| (u32::from(value) * 255 / u32::from(self.highest)) as u8)
            .collect();
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&data).and(writer.finish()));
        written.or_else(|problem| error(format!("it cannot be a PNG file: {problem}"))).and(Ok(bytes))
    }
}
