//! NiFi's Expression Language.
