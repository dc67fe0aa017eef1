//! CertificateSigningRequests.

use base64::prelude::{BASE64_STANDARD, Engine};
use memchr::memmem;

use crate::diagnostic::RefusalCode;
use crate::validate::at::At;
use crate::validate::rule::Rule::*;
use crate::validate::rule::Type;
use crate::validate::syntax::*;

pub(super) const TYPES: &[Type] = &[
    Type::kind("certificates.v1.CertificateSigningRequest", PATH_SEGMENT),
    Type::named("certificates.v1.CertificateSigningRequestSpec")
        .fields(&[
            ("expirationSeconds", &[AtLeast(600)]),
            ("request", &[Required]),
            ("signerName", &[Required, MaxBytes(571), Is(SIGNER_NAME), Is(CURRENT_SIGNER)]),
            ("usages", &[Required, Unique, Each(&[OneOf(USAGES)])]),
        ])
        .and(request),
];

const USAGES: &[&str] = &[
    "any",
    "cert sign",
    "client auth",
    "code signing",
    "content commitment",
    "crl sign",
    "data encipherment",
    "decipher only",
    "digital signature",
    "email protection",
    "encipher only",
    "ipsec end system",
    "ipsec tunnel",
    "ipsec user",
    "key agreement",
    "key encipherment",
    "microsoft sgc",
    "netscape sgc",
    "ocsp signing",
    "s/mime",
    "server auth",
    "signing",
    "timestamping",
];

const SIGNER_NAME: Syntax = Syntax {
    test: |text| {
        text.split_once('/').is_some_and(|(domain, path)| {
            let is_domain = domain.len() <= 253 && domain.split('.').all(is_dns_label);
            is_domain && domain.contains('.') && path.split('.').all(is_dns_subdomain)
        })
    },
    demand: "must be a domain with a dot, one `/` and a name, all in lower case, such as `example.com/signer`",
};

const CURRENT_SIGNER: Syntax = Syntax {
    test: |text| text != "kubernetes.io/legacy-unknown",
    demand: "must be a signer that still takes new requests",
};

const SEQUENCE: u8 = 0x30;
const INTEGER: u8 = 0x02;
const BIT_STRING: u8 = 0x03;

/// Only the outline of the request is read. Its key and its signature are not checked.
fn request(spec: At) {
    let request = spec.field("request");
    // Decoding reports what is not base64.
    let Ok(pem) = BASE64_STANDARD.decode(request.text()) else { return };
    let der = first_block(&String::from_utf8_lossy(&pem), "CERTIFICATE REQUEST");
    let is_for_clients = spec.field("signerName").is("kubernetes.io/kube-apiserver-client");
    match der.as_deref().and_then(subject) {
        None if !request.is_empty() => request.refuse_field(
            RefusalCode::Invalid,
            "must be a CERTIFICATE REQUEST in PEM, encoded once more in base64",
        ),
        Some(subject) if is_for_clients && is_of_masters(subject) => request.refuse_field(
            RefusalCode::Forbidden,
            "cannot ask this signer for the group system:masters",
        ),
        _ => {}
    }
}

/// The bytes in the first block of a PEM text, if it has this label.
fn first_block(pem: &str, label: &str) -> Option<Vec<u8>> {
    let mut lines = pem.lines().map(str::trim_end);
    let found = lines.find_map(|line| line.strip_prefix("-----BEGIN ")?.strip_suffix("-----"))?;
    let end = format!("-----END {label}-----");
    let mut encoded = String::new();
    for line in lines.skip_while(|header| header.contains(':')) {
        if line == end {
            return BASE64_STANDARD.decode(encoded).ok().filter(|_| found == label);
        }
        encoded.extend(line.split_ascii_whitespace());
    }
    None
}

/// Whom a PKCS #10 request is for. None if it does not have the outline of one.
fn subject(mut der: &[u8]) -> Option<&[u8]> {
    let mut request = take(&mut der, SEQUENCE)?;
    let mut signed = take(&mut request, SEQUENCE)?;
    let _algorithm = take(&mut request, SEQUENCE)?;
    let _signature = take(&mut request, BIT_STRING)?;
    let _version = take(&mut signed, INTEGER)?;
    take(&mut signed, SEQUENCE).filter(|_| der.is_empty())
}

/// Takes one DER value with this tag from the front, and returns its content.
fn take<'a>(der: &mut &'a [u8], tag: u8) -> Option<&'a [u8]> {
    let (&first, mut rest) = der.strip_prefix(&[tag])?.split_first()?;
    let mut length = usize::from(first);
    if first >= 0x80 {
        let digits = rest.split_off(..length - 0x80).filter(|digits| digits.len() <= 4)?;
        length = digits.iter().fold(0, |length, &digit| length << 8 | usize::from(digit));
    }
    let content = rest.split_off(..length)?;
    *der = rest;
    Some(content)
}

fn is_of_masters(subject: &[u8]) -> bool {
    const ORGANISATION: &[u8] = b"\x06\x03\x55\x04\x0a";
    memmem::find_iter(subject, ORGANISATION).any(|start| {
        // The tag of one of DER's strings comes next, and then the length.
        let value = subject.get(start + ORGANISATION.len() + 1..);
        value.is_some_and(|value| value.starts_with(b"\x0esystem:masters"))
    })
}
