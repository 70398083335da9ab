//! The certificate authority of one run; start at [`Authority::acceptor`].
//!
//! Its key is never written anywhere, so nothing can be signed with it once the run has ended.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair, KeyUsagePurpose, date_time_ymd,
};
use rustls::ServerConfig;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use tokio_rustls::TlsAcceptor;

use crate::carrier::dialer::Failure;
use crate::resident::locked;

/// How many hosts' certificates are kept. To make one again takes less than a handshake.
const KEPT: usize = 256;
/// Some clients refuse a certificate that lasts much longer.
const VALID_DAYS: i64 = 365;

pub(super) struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    made: Mutex<HashMap<String, TlsAcceptor>>,
}

impl Authority {
    pub(super) fn new() -> Result<Self, Failure> {
        let (mut params, key) = (params(Vec::new())?, KeyPair::generate()?);
        // One run may be inside another, and clients look an issuer up by its name.
        let id = hex::encode(&params.key_identifier(&key)[..4]);
        params.distinguished_name.push(DnType::CommonName, format!("Picket run {id}"));
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
        Ok(Self { issuer: CertifiedIssuer::self_signed(params, key)?, made: Mutex::default() })
    }

    pub(super) fn certificate(&self) -> &CertificateDer<'static> {
        self.issuer.der()
    }

    /// It answers as this host, which is a name or an address.
    pub(super) fn acceptor(&self, host: &str) -> Result<TlsAcceptor, Failure> {
        let mut made = locked(&self.made);
        if let Some(acceptor) = made.get(host) {
            return Ok(acceptor.clone());
        } else if made.len() == KEPT {
            made.clear();
        }
        // The serial number comes from the key, so each has its own.
        let (mut params, key) = (params(vec![host.into()])?, KeyPair::generate()?);
        params.is_ca = IsCa::ExplicitNoCa;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.use_authority_key_identifier_extension = true;
        let chain = vec![params.signed_by(&key, &self.issuer)?.der().clone()];
        let mut config = ServerConfig::builder_with_provider(picket_fleet::cryptography())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, PrivatePkcs8KeyDer::from(key.serialize_der()).into())?;
        config.alpn_protocols = vec![b"http/1.1".into(), b"http/1.0".into()];
        Ok(made.entry(host.into()).or_insert(Arc::new(config).into()).clone())
    }
}

fn params(hosts: Vec<String>) -> Result<CertificateParams, Failure> {
    let day = |days: i64| {
        let time = Timestamp::now().checked_add(SignedDuration::from_hours(24 * days))?;
        let date = TimeZone::UTC.to_datetime(time).date();
        let [month, day] = [date.month(), date.day()].map(i8::cast_unsigned);
        Ok::<_, Failure>(date_time_ymd(date.year().into(), month, day))
    };
    let mut params = CertificateParams::new(hosts)?;
    (params.not_before, params.not_after) = (day(-1)?, day(VALID_DAYS)?);
    params.distinguished_name.push(DnType::CommonName, "Inspected by Picket");
    Ok(params)
}
