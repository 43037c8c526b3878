export {
  acceptNewTools,
  decideNewToolsOffer,
  describeOffer,
  reviewNewToolsOffer,
} from './new-tools.ts';
