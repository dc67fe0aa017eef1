//! Which images an object exchanges. They are known by their field's name, so those of an operator's
//! kind count too, though it is no workload.

use indexmap::IndexSet;

use super::repeats::grouped;
use crate::data::path::{FieldPath, Step};
use crate::data::value::{Value, items};
use crate::kube::Image;
use crate::redaction::Shown;
use crate::strategy::IMAGE_FIELDS;

/// As many digits as container tools show.
const DIGEST_DIGITS: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NewImage<'a> {
    /// None in a new object or container.
    pub old: Option<&'a str>,
    pub new: &'a str,
}

/// The images in one object's changes.
#[derive(Default)]
pub struct Images<'a> {
    exchanged: IndexSet<NewImage<'a>>,
    /// Those inside larger values, which nothing pairs but their names.
    gone: IndexSet<&'a str>,
    come: IndexSet<&'a str>,
}

impl<'a> Images<'a> {
    pub fn note(&mut self, path: &FieldPath, before: Option<&'a Shown>, after: Option<&'a Shown>) {
        let field = match path.0.last() {
            Some(Step::Field(name)) => name.as_str(),
            _ => "",
        };
        let (before, after) = (before.map(Shown::value), after.map(Shown::value));
        let image = |value: Option<&'a Value>| image_in(field, value?);
        if let (Some(old), Some(new)) = (image(before), image(after)) {
            self.exchanged.insert(NewImage { old: Some(old), new });
        } else {
            before.into_iter().for_each(|value| collect(field, value, &mut self.gone));
            after.into_iter().for_each(|value| collect(field, value, &mut self.come));
        }
    }

    pub fn into_new(self) -> IndexSet<NewImage<'a>> {
        let Self { mut exchanged, gone, come } = self;
        let told: IndexSet<&str> = exchanged.iter().map(|image| image.new).collect();
        let gone_by_name =
            grouped(gone.difference(&come).map(|&old| (Image::parse(old).name(), old)));
        for &new in come.difference(&gone).filter(|&new| !told.contains(new)) {
            let old = gone_by_name.get(Image::parse(new).name()).map(|images| images[0]);
            exchanged.insert(NewImage { old, new });
        }
        exchanged
    }
}

fn image_in<'a>(field: &str, value: &'a Value) -> Option<&'a str> {
    value.as_str().filter(|text| IMAGE_FIELDS.contains(&field) && !text.is_empty())
}

fn collect<'a>(field: &str, value: &'a Value, images: &mut IndexSet<&'a str>) {
    images.extend(image_in(field, value));
    items(value).iter().for_each(|item| collect("", item, images));
    for (name, inner) in value.as_object().into_iter().flatten() {
        collect(name, inner, images);
    }
}

/// Both images without what a reader does not need: a registry that stays, and most of a digest.
pub fn abbreviated(old: &str, new: &str) -> [String; 2] {
    let images = [old, new].map(Image::parse);
    let keeps_repository = images[0].repository == images[1].repository;
    let short = images.map(|image| {
        let mut text = String::from(if keeps_repository { image.name() } else { image.repository });
        if let Some(tag) = image.tag {
            text += &format!(":{tag}");
        }
        if let Some(digest) = image.digest {
            let end = digest.floor_char_boundary("sha256:".len() + DIGEST_DIGITS);
            text += &format!("@{}{}", &digest[..end], if end < digest.len() { "…" } else { "" });
        }
        text
    });
    if short[0] == short[1] { [old.into(), new.into()] } else { short }
}
