//! Logging in through an identity provider, which here is a mock with real signatures.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD as BASE64};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::rig::{Caller, Mock, Server};

struct Provider {
    mock: Mock,
    key: EncodingKey,
    next_token: Arc<Mutex<String>>,
}

impl Provider {
    fn for_server(server: &Server, default_role: Option<&str>) -> Self {
        let (pair, next_token) = (
            rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap(),
            Arc::<Mutex<String>>::default(),
        );
        let [x, y] = [1, 33].map(|start| BASE64.encode(&pair.public_key_raw()[start..start + 32]));
        let token = Arc::clone(&next_token);
        let mock = Mock::new(move |request| {
            let url = format!("http://{}", request.header("host"));
            (
                200,
                match &*request.line {
                    "GET /keys" => {
                        json!({"keys": [{"kty": "new"}, {"kty": "EC", "crv": "P-256", "x": x, "y": y}]})
                    }
                    "POST /token" => json!({"id_token": *token.lock().unwrap()}),
                    _ => {
                        json!({"issuer": url, "authorization_endpoint": format!("{url}/in"), "token_endpoint": format!("{url}/token"), "jwks_uri": format!("{url}/keys")})
                    }
                },
            )
        });
        let oidc = json!({"issuer": mock.url, "client_id": "picket", "client_secret": "hush", "default_role": default_role});
        assert!(!server.ok("PUT /settings", json!({"oidc": oidc})).to_string().contains("hush"));
        Self { mock, key: EncodingKey::from_ec_der(&pair.serialize_der()), next_token }
    }

    /// Goes there and back, with some claims of its own. Fails with where the browser is sent.
    fn login(&self, server: &Server, own: &Value) -> Result<Caller, String> {
        let start = server.nobody().send("GET /auth/oidc/start", Value::Null);
        let asked: HashMap<_, _> =
            url::Url::parse(start.header("location")).unwrap().query_pairs().into_owned().collect();
        let mut claims = json!({
            "iss": self.mock.url, "aud": "picket", "sub": "1", "nonce": asked["nonce"], "exp": jiff::Timestamp::now().as_second() + 300,
            "email": "Dev@team.example", "email_verified": true, "state": asked["state"],
        });
        claims.as_object_mut().unwrap().extend(own.as_object().unwrap().clone());
        *self.next_token.lock().unwrap() =
            jsonwebtoken::encode(&Header::new(Algorithm::ES256), &claims, &self.key).unwrap();
        let back =
            format!("GET /auth/oidc/callback?code=c&state={}", claims["state"].as_str().unwrap());
        let end = server.nobody().with("cookie", start.cookie()).send(&back, Value::Null);
        if end.header("location") != "/" {
            return Err(end.header("location").into());
        }
        let exchange =
            self.mock.requests().into_iter().rfind(|it| it.line == "POST /token").unwrap();
        let form: HashMap<_, _> = url::form_urlencoded::parse(exchange.body.as_bytes()).collect();
        assert_eq!(BASE64.encode(Sha256::digest(&*form["code_verifier"])), asked["code_challenge"]);
        assert_eq!(
            exchange.header("authorization"),
            format!("Basic {}", BASE64_STANDARD.encode("picket:hush"))
        );
        Ok(server.nobody().with("cookie", end.cookie()))
    }
}

#[test]
fn a_user_is_found_by_a_verified_email_once_and_then_by_the_providers_id() {
    for server in Server::on_both() {
        let (provider, unknown) =
            (Provider::for_server(&server, None), Some("/#/?login_error=unknown_user".into()));
        assert_eq!(provider.login(&server, &json!({})).err(), unknown);
        server.create("/users", json!({"email": "dev@team.example", "role": "admin"}));
        assert_eq!(provider.login(&server, &json!({"email_verified": false})).err(), unknown);
        for claims in [json!({}), json!({"email": "renamed@team.example"})] {
            assert_eq!(
                provider.login(&server, &claims).unwrap().get("/auth")["user"]["role"],
                "admin"
            );
        }
        assert_eq!(provider.login(&server, &json!({"sub": "2"})).err(), unknown);
    }
}

#[test]
fn only_a_sound_token_of_this_login_is_believed() {
    let server = Server::new();
    let (mut provider, failed) =
        (Provider::for_server(&server, Some("viewer")), Some("/#/?login_error=provider".into()));
    assert_eq!(provider.login(&server, &json!({})).unwrap().get("/auth")["user"]["role"], "viewer");
    for claims in [
        json!({"state": "other"}),
        json!({"nonce": "other"}),
        json!({"aud": "other"}),
        json!({"azp": "other"}),
        json!({"iss": "other"}),
        json!({"exp": 1}),
    ] {
        assert_eq!(provider.login(&server, &claims).err(), failed, "{claims}");
    }
    provider.key = EncodingKey::from_ec_der(
        &rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap().serialize_der(),
    );
    assert_eq!(provider.login(&server, &json!({})).err(), failed);
    assert!(server.log().contains("InvalidSignature"));
}
