mod access;
mod bodies;
mod documents;
mod engines;
mod limits;
mod operation;

use serde_json::json;

use crate::support::objects::config_map;

fn hash_request() -> String {
    json!({"resources": config_map("a", json!({"k": "é"}))}).to_string()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}
