//! Dynamic resource allocation: claims on devices, and the slices that offer them.

use super::fields::{fill, get};
use super::{Context, Defaults, Family, KnownKind};
use crate::data::value::Map;

const GROUP: &str = "resource.k8s.io";

pub(super) const FAMILY: Family = Family {
    kinds: &[
        KnownKind {
            immutable: &["spec"],
            ..KnownKind::named(GROUP, "ResourceClaim", "resource.v1.ResourceClaim")
        },
        KnownKind {
            immutable: &["spec"],
            ..KnownKind::named(GROUP, "ResourceClaimTemplate", "resource.v1.ResourceClaimTemplate")
        },
        KnownKind {
            immutable: &["spec.driver", "spec.nodeName", "spec.pool.name"],
            ..KnownKind::named(GROUP, "ResourceSlice", "resource.v1.ResourceSlice")
        },
    ],
    defaults: &[
        Defaults { type_name: "resource.v1.DeviceSubRequest", fill: device_count },
        Defaults { type_name: "resource.v1.ExactDeviceRequest", fill: device_count },
    ],
};

fn device_count(request: &mut Map, _: Context) {
    if get(request, "allocationMode") == "ExactCount" {
        fill(request, "count", 1);
    }
}
